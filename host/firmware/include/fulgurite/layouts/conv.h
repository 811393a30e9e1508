// Generated from hls/conv/layout.rdl by fulgurite.layouts.generate.
// clang-format off
#pragma once

#include "../command.h"

// Convolves a tile in the scratchpad with blocks of filters in the weight RAM.
struct __attribute__((packed, aligned(4))) fg_conv_convolve {
  uint8_t opcode, wait;
  uint64_t stride : 5;
  uint64_t column_stride : 7;
  uint64_t pixels : 4;
  uint64_t window_height : 16;
  uint64_t window_width : 16;
  uint64_t source : 17;
  uint64_t source_row_pitch : 17;
  uint64_t source_group_pitch : 17;
  uint64_t row_gap : 5;
  uint64_t padding : 8;
  uint64_t source_height : 15;
  uint64_t source_width : 15;
  uint64_t source_paired : 1;
  uint64_t destination_paired : 1;
  uint64_t top : 16;
  uint64_t left : 16;
  uint64_t destination : 17;
  uint64_t destination_row_pitch : 17;
  uint64_t destination_group_pitch : 17;
  uint64_t destination_gap : 8;
  uint64_t partial : 1;
  uint64_t narrow : 1;
  uint64_t wraps : 1;
  uint64_t : 2;
  uint64_t height : 15;
  uint64_t width : 15;
  uint64_t groups : 15;
  uint64_t column_gap : 11;
  uint64_t tally : 8;
  uint64_t taps : 14;
  uint64_t scales : 14;
  uint64_t block_rows : 14;
  uint64_t output_groups : 12;
  uint64_t precision : 2;
  uint64_t add : 1;
  uint64_t multiply : 1;
  uint64_t relu : 1;
  uint64_t stop_above : 1;
  uint64_t stop_below : 1;
  uint64_t depthwise : 1;
  uint64_t repeat : 1;
  uint64_t gains : 1;
  uint64_t other : 17;
  uint64_t other_row_pitch : 17;
  uint64_t other_group_pitch : 17;
  uint64_t broadcast : 1;
  uint64_t other_zero : 8;
  uint64_t look_up : 1;
  uint64_t table : 1;
  uint64_t : 2;
  uint64_t floor : 16;
  uint64_t ceiling : 16;
  uint64_t zero : 16;
  uint64_t zoom : 3;
  uint64_t quarter : 2;
  uint64_t : 11;
};
#define FG_CONV_CONVOLVE(...) \
  FG_COMMAND(struct fg_conv_convolve, .opcode = 0x18, __VA_ARGS__)

// Takes the maximum or the mean of each window of a tile, channel by channel.
struct __attribute__((packed, aligned(4))) fg_conv_pool {
  uint8_t opcode, wait;
  uint64_t stride : 5;
  uint64_t column_stride : 7;
  uint64_t : 4;
  uint64_t window_height : 16;
  uint64_t window_width : 16;
  uint64_t source : 17;
  uint64_t source_row_pitch : 17;
  uint64_t source_group_pitch : 17;
  uint64_t row_gap : 5;
  uint64_t padding : 8;
  uint64_t source_height : 15;
  uint64_t source_width : 15;
  uint64_t source_paired : 1;
  uint64_t destination_paired : 1;
  uint64_t top : 16;
  uint64_t left : 16;
  uint64_t destination : 17;
  uint64_t destination_row_pitch : 17;
  uint64_t destination_group_pitch : 17;
  uint64_t destination_gap : 8;
  uint64_t partial : 1;
  uint64_t narrow : 1;
  uint64_t : 3;
  uint64_t height : 15;
  uint64_t width : 15;
  uint64_t groups : 15;
  uint64_t column_gap : 11;
  uint64_t : 8;
  uint64_t average : 1;
  uint64_t count_padding : 1;
  uint64_t : 64;
  uint64_t : 64;
  uint64_t : 62;
};
#define FG_CONV_POOL(...) \
  FG_COMMAND(struct fg_conv_pool, .opcode = 0x19, __VA_ARGS__)
