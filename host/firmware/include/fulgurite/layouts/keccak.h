// Generated from hls/keccak/layout.rdl by fulgurite.layouts.generate.
// clang-format off
#pragma once

#include "../command.h"

#define FG_KECCAK_MODE_AEAD 0x1
#define FG_KECCAK_MODE_STREAM 0x2
#define FG_KECCAK_MODE_ISAP_K128A 0x3
#define FG_KECCAK_MODE_ISAP_K128 0x4

// Absorbs, pads and squeezes. The state is permuted after each whole block, in or out.
struct __attribute__((packed, aligned(4))) fg_keccak_sponge {
  uint8_t opcode, wait;
  uint64_t source_local : 1;
  uint64_t destination_local : 1;
  uint64_t : 1;
  uint64_t wide : 1;
  uint64_t resume : 1;
  uint64_t : 11;
  uint64_t source : 32;
  uint64_t destination : 32;
  uint64_t length : 26;
  uint64_t : 6;
  uint64_t output_length : 26;
  uint64_t : 6;
  uint64_t rate : 8;
  uint64_t rounds : 5;
  uint64_t : 3;
  uint64_t suffix : 7;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 9;
};
#define FG_KECCAK_SPONGE(...) \
  FG_COMMAND(struct fg_keccak_sponge, .opcode = 0x20, __VA_ARGS__)

// Encrypts in one pass. Writes the ciphertext, then a tag of 16 bytes.
struct __attribute__((packed, aligned(4))) fg_keccak_seal {
  uint8_t opcode, wait;
  uint64_t source_local : 1;
  uint64_t destination_local : 1;
  uint64_t associated_local : 1;
  uint64_t : 5;
  uint64_t key_slot : 2;
  uint64_t : 6;
  uint64_t source : 32;
  uint64_t destination : 32;
  uint64_t length : 26;
  uint64_t : 64;
  uint64_t : 6;
  uint64_t associated : 32;
  uint64_t associated_length : 26;
  uint64_t : 6;
  uint64_t nonce[2];
  uint64_t : 64;
  uint64_t : 64;
};
#define FG_KECCAK_SEAL(...) \
  FG_COMMAND(struct fg_keccak_seal, .opcode = 0x21, __VA_ARGS__)

// Checks the tag after the ciphertext, then decrypts. A bad tag stops the list instead.
struct __attribute__((packed, aligned(4))) fg_keccak_open {
  uint8_t opcode, wait;
  uint64_t source_local : 1;
  uint64_t destination_local : 1;
  uint64_t associated_local : 1;
  uint64_t : 5;
  uint64_t key_slot : 2;
  uint64_t : 6;
  uint64_t source : 32;
  uint64_t destination : 32;
  uint64_t length : 26;
  uint64_t : 64;
  uint64_t : 6;
  uint64_t associated : 32;
  uint64_t associated_length : 26;
  uint64_t : 6;
  uint64_t nonce[2];
  uint64_t : 64;
  uint64_t : 64;
};
#define FG_KECCAK_OPEN(...) \
  FG_COMMAND(struct fg_keccak_open, .opcode = 0x22, __VA_ARGS__)

// Adds the key stream, with no MAC.
struct __attribute__((packed, aligned(4))) fg_keccak_crypt {
  uint8_t opcode, wait;
  uint64_t source_local : 1;
  uint64_t destination_local : 1;
  uint64_t : 6;
  uint64_t key_slot : 2;
  uint64_t : 6;
  uint64_t source : 32;
  uint64_t destination : 32;
  uint64_t length : 26;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 6;
  uint64_t nonce[2];
  uint64_t : 64;
  uint64_t : 64;
};
#define FG_KECCAK_CRYPT(...) \
  FG_COMMAND(struct fg_keccak_crypt, .opcode = 0x23, __VA_ARGS__)

// As `sponge`, for many messages of one length. Their outputs follow each other.
struct __attribute__((packed, aligned(4))) fg_keccak_batch {
  uint8_t opcode, wait;
  uint64_t source_local : 1;
  uint64_t destination_local : 1;
  uint64_t : 1;
  uint64_t wide : 1;
  uint64_t : 12;
  uint64_t source : 32;
  uint64_t destination : 32;
  uint64_t length : 26;
  uint64_t : 6;
  uint64_t output_length : 26;
  uint64_t : 6;
  uint64_t rate : 8;
  uint64_t rounds : 5;
  uint64_t : 3;
  uint64_t suffix : 7;
  uint64_t : 9;
  uint64_t messages : 16;
  uint64_t : 16;
  uint64_t source_stride : 32;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 64;
};
#define FG_KECCAK_BATCH(...) \
  FG_COMMAND(struct fg_keccak_batch, .opcode = 0x24, __VA_ARGS__)

// Decrypts in one pass, under a secret mask. A bad tag then stops the list.
struct __attribute__((packed, aligned(4))) fg_keccak_open_masked {
  uint8_t opcode, wait;
  uint64_t source_local : 1;
  uint64_t destination_local : 1;
  uint64_t associated_local : 1;
  uint64_t : 5;
  uint64_t key_slot : 2;
  uint64_t : 6;
  uint64_t source : 32;
  uint64_t destination : 32;
  uint64_t length : 26;
  uint64_t : 64;
  uint64_t : 6;
  uint64_t associated : 32;
  uint64_t associated_length : 26;
  uint64_t : 6;
  uint64_t nonce[2];
  uint64_t : 64;
  uint64_t : 64;
};
#define FG_KECCAK_OPEN_MASKED(...) \
  FG_COMMAND(struct fg_keccak_open_masked, .opcode = 0x25, __VA_ARGS__)

// Removes the mask of an `open_masked` with the same key and nonce.
struct __attribute__((packed, aligned(4))) fg_keccak_unmask {
  uint8_t opcode, wait;
  uint64_t source_local : 1;
  uint64_t destination_local : 1;
  uint64_t : 6;
  uint64_t key_slot : 2;
  uint64_t : 6;
  uint64_t source : 32;
  uint64_t destination : 32;
  uint64_t length : 26;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 6;
  uint64_t nonce[2];
  uint64_t : 64;
  uint64_t : 64;
};
#define FG_KECCAK_UNMASK(...) \
  FG_COMMAND(struct fg_keccak_unmask, .opcode = 0x26, __VA_ARGS__)

// KMAC of the input. The associated data is all that SP 800-185 puts before the key.
struct __attribute__((packed, aligned(4))) fg_keccak_kmac {
  uint8_t opcode, wait;
  uint64_t source_local : 1;
  uint64_t destination_local : 1;
  uint64_t associated_local : 1;
  uint64_t : 2;
  uint64_t strong : 1;
  uint64_t : 2;
  uint64_t key_slot : 2;
  uint64_t second_slot : 2;
  uint64_t second_line : 2;
  uint64_t : 2;
  uint64_t source : 32;
  uint64_t destination : 32;
  uint64_t length : 26;
  uint64_t : 6;
  uint64_t output_length : 26;
  uint64_t : 6;
  uint64_t trailer_length : 8;
  uint64_t : 24;
  uint64_t associated : 32;
  uint64_t associated_length : 26;
  uint64_t : 6;
  uint64_t trailer : 32;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 32;
};
#define FG_KECCAK_KMAC(...) \
  FG_COMMAND(struct fg_keccak_kmac, .opcode = 0x27, __VA_ARGS__)
