// Generated from hls/aes/layout.rdl by fulgurite.layouts.generate.
// clang-format off
#pragma once

#include "../command.h"

// Turns each block alone. A row is a multiple of 16 bytes.
struct __attribute__((packed, aligned(4))) fg_aes_ecb {
  uint8_t opcode, wait;
  uint64_t source_local : 1;
  uint64_t destination_local : 1;
  uint64_t : 14;
  uint64_t source : 32;
  uint64_t destination : 32;
  uint64_t row_bytes : 26;
  uint64_t : 6;
  uint64_t rows : 24;
  uint64_t : 8;
  uint64_t source_stride : 32;
  uint64_t destination_stride : 32;
  uint64_t : 32;
  uint64_t decrypt : 1;
  uint64_t : 7;
  uint64_t key_slot : 2;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 54;
};
#define FG_AES_ECB(...) \
  FG_COMMAND(struct fg_aes_ecb, .opcode = 0x09, .rows = 1, __VA_ARGS__)

// Adds the counter's key stream. Each row starts with a new block of it.
struct __attribute__((packed, aligned(4))) fg_aes_ctr {
  uint8_t opcode, wait;
  uint64_t source_local : 1;
  uint64_t destination_local : 1;
  uint64_t : 14;
  uint64_t source : 32;
  uint64_t destination : 32;
  uint64_t row_bytes : 26;
  uint64_t : 6;
  uint64_t rows : 24;
  uint64_t : 8;
  uint64_t source_stride : 32;
  uint64_t destination_stride : 32;
  uint64_t : 40;
  uint64_t key_slot : 2;
  uint64_t : 54;
  uint64_t counter[2];
  uint64_t : 64;
};
#define FG_AES_CTR(...) \
  FG_COMMAND(struct fg_aes_ctr, .opcode = 0x0a, .rows = 1, __VA_ARGS__)

// XTS-AES with ciphertext stealing. A row is one unit of 16 bytes to 16 MiB + 15.
struct __attribute__((packed, aligned(4))) fg_aes_xts {
  uint8_t opcode, wait;
  uint64_t source_local : 1;
  uint64_t destination_local : 1;
  uint64_t : 14;
  uint64_t source : 32;
  uint64_t destination : 32;
  uint64_t row_bytes : 26;
  uint64_t : 6;
  uint64_t rows : 24;
  uint64_t : 8;
  uint64_t source_stride : 32;
  uint64_t destination_stride : 32;
  uint64_t : 32;
  uint64_t decrypt : 1;
  uint64_t : 7;
  uint64_t key_slot : 2;
  uint64_t : 6;
  uint64_t tweak_slot : 2;
  uint64_t : 14;
  uint64_t tweak_step : 32;
  uint64_t tweak[2];
  uint64_t : 64;
};
#define FG_AES_XTS(...) \
  FG_COMMAND(struct fg_aes_xts, .opcode = 0x0b, .rows = 1, .tweak_step = 1, __VA_ARGS__)

// XTS with one key for data and tweaks, whose masks therefore start at α¹.
struct __attribute__((packed, aligned(4))) fg_aes_xex {
  uint8_t opcode, wait;
  uint64_t source_local : 1;
  uint64_t destination_local : 1;
  uint64_t : 14;
  uint64_t source : 32;
  uint64_t destination : 32;
  uint64_t row_bytes : 26;
  uint64_t : 6;
  uint64_t rows : 24;
  uint64_t : 8;
  uint64_t source_stride : 32;
  uint64_t destination_stride : 32;
  uint64_t : 32;
  uint64_t decrypt : 1;
  uint64_t : 7;
  uint64_t key_slot : 2;
  uint64_t : 22;
  uint64_t tweak_step : 32;
  uint64_t tweak[2];
  uint64_t : 64;
};
#define FG_AES_XEX(...) \
  FG_COMMAND(struct fg_aes_xex, .opcode = 0x0c, .rows = 1, .tweak_step = 1, __VA_ARGS__)

// One round on each block, as AES-NI does it. A row is a multiple of 16 bytes.
struct __attribute__((packed, aligned(4))) fg_aes_round {
  uint8_t opcode, wait;
  uint64_t source_local : 1;
  uint64_t destination_local : 1;
  uint64_t : 14;
  uint64_t source : 32;
  uint64_t destination : 32;
  uint64_t row_bytes : 26;
  uint64_t : 6;
  uint64_t rows : 24;
  uint64_t : 8;
  uint64_t source_stride : 32;
  uint64_t destination_stride : 32;
  uint64_t : 32;
  uint64_t decrypt : 1;
  uint64_t last : 1;
  uint64_t : 62;
  uint64_t round_key[2];
  uint64_t : 64;
};
#define FG_AES_ROUND(...) \
  FG_COMMAND(struct fg_aes_round, .opcode = 0x0d, .rows = 1, __VA_ARGS__)

// GCM on a stream of packets, laid out as the datasheet says. Each row starts a line.
struct __attribute__((packed, aligned(4))) fg_aes_gcm {
  uint8_t opcode, wait;
  uint64_t source_local : 1;
  uint64_t destination_local : 1;
  uint64_t : 14;
  uint64_t source : 32;
  uint64_t destination : 32;
  uint64_t row_bytes : 26;
  uint64_t : 6;
  uint64_t rows : 24;
  uint64_t : 8;
  uint64_t source_stride : 32;
  uint64_t destination_stride : 32;
  uint64_t : 32;
  uint64_t decrypt : 1;
  uint64_t check_only : 1;
  uint64_t resume : 1;
  uint64_t : 5;
  uint64_t key_slot : 2;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 54;
};
#define FG_AES_GCM(...) \
  FG_COMMAND(struct fg_aes_gcm, .opcode = 0x0f, .rows = 1, __VA_ARGS__)
