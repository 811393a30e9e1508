// Generated from hls/ntt/layout.rdl by fulgurite.layouts.generate.
// clang-format off
#pragma once

#include "../command.h"

#define FG_NTT_ADDEND_ZERO 0x0
#define FG_NTT_ADDEND_LINE 0x1
#define FG_NTT_ADDEND_OWN 0x2
#define FG_NTT_ADDEND_FILL 0x3

#define FG_NTT_NOISE_NONE 0x0
#define FG_NTT_NOISE_ERROR 0x1
#define FG_NTT_NOISE_TERNARY 0x2

#define FG_NTT_UPDATE_NONE 0x0
#define FG_NTT_UPDATE_RESULT 0x1
#define FG_NTT_UPDATE_FILL 0x2
#define FG_NTT_UPDATE_FILL_OTHER 0x3

#define FG_NTT_KEEPER_OWN 0x0
#define FG_NTT_KEEPER_OTHER 0x1
#define FG_NTT_KEEPER_MESSAGE 0x2

#define FG_NTT_CHECK_NONE 0x0
#define FG_NTT_CHECK_BELOW 0x1
#define FG_NTT_CHECK_EQUAL 0x2

#define FG_NTT_CODING_NONE 0x0
#define FG_NTT_CODING_LOAD_COMPLEX 0x1
#define FG_NTT_CODING_LOAD_REAL 0x2
#define FG_NTT_CODING_LOAD_INT8 0x3
#define FG_NTT_CODING_LOAD_UINT8 0x4
#define FG_NTT_CODING_INVERSE_FFT 0x5
#define FG_NTT_CODING_ROUND 0x6
#define FG_NTT_CODING_LIFT 0x7
#define FG_NTT_CODING_FFT 0x8
#define FG_NTT_CODING_STORE 0x9

// Makes the table of twiddles for one prime and degree.
struct __attribute__((packed, aligned(4))) fg_ntt_tabulate {
  uint8_t opcode, wait;
  uint64_t log_degree : 4;
  uint64_t : 44;
  uint64_t modulus : 60;
  uint64_t : 4;
  uint64_t one : 60;
  uint64_t : 4;
  uint64_t root : 60;
  uint64_t : 4;
  uint64_t lane_root : 60;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 4;
};
#define FG_NTT_TABULATE(...) \
  FG_COMMAND(struct fg_ntt_tabulate, .opcode = 0x28, __VA_ARGS__)

// Transforms a polynomial in place, with the twiddles in the table.
struct __attribute__((packed, aligned(4))) fg_ntt_transform {
  uint8_t opcode, wait;
  uint64_t log_degree : 4;
  uint64_t polynomial : 1;
  uint64_t inverse : 1;
  uint64_t : 2;
  uint64_t more : 7;
  uint64_t : 33;
  uint64_t modulus : 60;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 4;
};
#define FG_NTT_TRANSFORM(...) \
  FG_COMMAND(struct fg_ntt_transform, .opcode = 0x29, __VA_ARGS__)

// A transfer that makes a result, a·b/R + c, and a fill, line + noise, of each coefficient.
struct __attribute__((packed, aligned(4))) fg_ntt_sweep {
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
  uint64_t polynomial : 1;
  uint64_t multiplies_line : 1;
  uint64_t by_other : 1;
  uint64_t emits : 1;
  uint64_t addend : 2;
  uint64_t update : 2;
  uint64_t fills_line : 1;
  uint64_t area : 1;
  uint64_t noise : 2;
  uint64_t fills_unit : 1;
  uint64_t keeper : 2;
  uint64_t reads_message : 1;
  uint64_t reads_upper : 1;
  uint64_t check : 2;
  uint64_t bits : 6;
  uint64_t coding : 4;
  uint64_t repeats_other : 1;
  uint64_t keeps_upper : 1;
  uint64_t : 1;
  uint64_t modulus : 60;
  uint64_t log_degree : 4;
  uint64_t scalar : 60;
  uint64_t other_index : 4;
  uint64_t fill_modulus : 60;
  uint64_t : 4;
  uint64_t unit_value : 60;
  uint64_t : 4;
};
#define FG_NTT_SWEEP(...) \
  FG_COMMAND(struct fg_ntt_sweep, .opcode = 0x0e, .rows = 1, __VA_ARGS__)
