// Generated from hls/ckks/layout.rdl by fulgurite.layouts.generate.
// clang-format off
#pragma once

#include "../command.h"

// Draws errors and ternary samples from SHAKE128 of a seed and a label.
struct __attribute__((packed, aligned(4))) fg_ckks_sample {
  uint8_t opcode, wait;
  uint64_t log_degree : 4;
  uint64_t area : 1;
  uint64_t : 3;
  uint64_t key_slot : 2;
  uint64_t : 6;
  uint64_t label : 32;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 64;
};
#define FG_CKKS_SAMPLE(...) \
  FG_COMMAND(struct fg_ckks_sample, .opcode = 0x30, __VA_ARGS__)

// Ends at once. The next sweep reads SEAL's uniform words, times 2^(word_bits - 64).
struct __attribute__((packed, aligned(4))) fg_ckks_expand {
  uint8_t opcode, wait;
  uint64_t log_degree : 4;
  uint64_t : 4;
  uint64_t key_slot : 2;
  uint64_t : 6;
  uint64_t label : 32;
  uint64_t modulus : 60;
  uint64_t : 4;
  uint64_t limit : 61;
  uint64_t : 3;
  uint64_t first : 21;
  uint64_t : 11;
  uint64_t spare : 21;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 11;
};
#define FG_CKKS_EXPAND(...) \
  FG_COMMAND(struct fg_ckks_expand, .opcode = 0x31, __VA_ARGS__)

// A Keccak-f[1600] sponge over padded messages in the scratchpad, in words of 8 bytes.
struct __attribute__((packed, aligned(4))) fg_ckks_digest {
  uint8_t opcode, wait;
  uint64_t rate : 5;
  uint64_t : 3;
  uint64_t resumes : 1;
  uint64_t saves : 1;
  uint64_t : 6;
  uint64_t messages : 16;
  uint64_t blocks : 16;
  uint64_t source : 17;
  uint64_t : 15;
  uint64_t destination : 17;
  uint64_t : 15;
  uint64_t output_words : 16;
  uint64_t : 16;
  uint64_t state : 17;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 15;
};
#define FG_CKKS_DIGEST(...) \
  FG_COMMAND(struct fg_ckks_digest, .opcode = 0x32, .messages = 1, __VA_ARGS__)
