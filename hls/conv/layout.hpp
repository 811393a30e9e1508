// Generated from hls/conv/layout.rdl by fulgurite.layouts.generate.
// clang-format off
#pragma once

#include "../common/bits.hpp"

namespace fulgurite {
namespace conv {

struct Convolve {
  static constexpr unsigned kOpcode = 0x18;
  Bits<5> stride;
  Bits<7> column_stride;
  Bits<4> pixels;
  Bits<16> window_height;
  Bits<16> window_width;
  Bits<17> source;
  Bits<17> source_row_pitch;
  Bits<17> source_group_pitch;
  Bits<5> row_gap;
  Bits<8> padding;
  Bits<15> source_height;
  Bits<15> source_width;
  Bits<1> source_paired;
  Bits<1> destination_paired;
  Bits<16> top;
  Bits<16> left;
  Bits<17> destination;
  Bits<17> destination_row_pitch;
  Bits<17> destination_group_pitch;
  Bits<8> destination_gap;
  Bits<1> partial;
  Bits<1> narrow;
  Bits<1> wraps;
  Bits<15> height;
  Bits<15> width;
  Bits<15> groups;
  Bits<11> column_gap;
  Bits<8> tally;
  Bits<14> taps;
  Bits<14> scales;
  Bits<14> block_rows;
  Bits<12> output_groups;
  Bits<2> precision;
  Bits<1> add;
  Bits<1> multiply;
  Bits<1> relu;
  Bits<1> stop_above;
  Bits<1> stop_below;
  Bits<1> depthwise;
  Bits<1> repeat;
  Bits<1> gains;
  Bits<17> other;
  Bits<17> other_row_pitch;
  Bits<17> other_group_pitch;
  Bits<1> broadcast;
  Bits<8> other_zero;
  Bits<1> look_up;
  Bits<1> table;
  Bits<16> floor;
  Bits<16> ceiling;
  Bits<16> zero;
  Bits<3> zoom;
  Bits<2> quarter;

  static Convolve decode(const Wide<512>& words) {
    Convolve fields;
    fields.stride = words.field<16, 5>();
    fields.column_stride = words.field<21, 7>();
    fields.pixels = words.field<28, 4>();
    fields.window_height = words.field<32, 16>();
    fields.window_width = words.field<48, 16>();
    fields.source = words.field<64, 17>();
    fields.source_row_pitch = words.field<81, 17>();
    fields.source_group_pitch = words.field<98, 17>();
    fields.row_gap = words.field<115, 5>();
    fields.padding = words.field<120, 8>();
    fields.source_height = words.field<128, 15>();
    fields.source_width = words.field<143, 15>();
    fields.source_paired = words.field<158, 1>();
    fields.destination_paired = words.field<159, 1>();
    fields.top = words.field<160, 16>();
    fields.left = words.field<176, 16>();
    fields.destination = words.field<192, 17>();
    fields.destination_row_pitch = words.field<209, 17>();
    fields.destination_group_pitch = words.field<226, 17>();
    fields.destination_gap = words.field<243, 8>();
    fields.partial = words.field<251, 1>();
    fields.narrow = words.field<252, 1>();
    fields.wraps = words.field<253, 1>();
    fields.height = words.field<256, 15>();
    fields.width = words.field<271, 15>();
    fields.groups = words.field<286, 15>();
    fields.column_gap = words.field<301, 11>();
    fields.tally = words.field<312, 8>();
    fields.taps = words.field<320, 14>();
    fields.scales = words.field<334, 14>();
    fields.block_rows = words.field<348, 14>();
    fields.output_groups = words.field<362, 12>();
    fields.precision = words.field<374, 2>();
    fields.add = words.field<376, 1>();
    fields.multiply = words.field<377, 1>();
    fields.relu = words.field<378, 1>();
    fields.stop_above = words.field<379, 1>();
    fields.stop_below = words.field<380, 1>();
    fields.depthwise = words.field<381, 1>();
    fields.repeat = words.field<382, 1>();
    fields.gains = words.field<383, 1>();
    fields.other = words.field<384, 17>();
    fields.other_row_pitch = words.field<401, 17>();
    fields.other_group_pitch = words.field<418, 17>();
    fields.broadcast = words.field<435, 1>();
    fields.other_zero = words.field<436, 8>();
    fields.look_up = words.field<444, 1>();
    fields.table = words.field<445, 1>();
    fields.floor = words.field<448, 16>();
    fields.ceiling = words.field<464, 16>();
    fields.zero = words.field<480, 16>();
    fields.zoom = words.field<496, 3>();
    fields.quarter = words.field<499, 2>();
    return fields;
  }
};

struct Pool {
  static constexpr unsigned kOpcode = 0x19;
  Bits<5> stride;
  Bits<7> column_stride;
  Bits<16> window_height;
  Bits<16> window_width;
  Bits<17> source;
  Bits<17> source_row_pitch;
  Bits<17> source_group_pitch;
  Bits<5> row_gap;
  Bits<8> padding;
  Bits<15> source_height;
  Bits<15> source_width;
  Bits<1> source_paired;
  Bits<1> destination_paired;
  Bits<16> top;
  Bits<16> left;
  Bits<17> destination;
  Bits<17> destination_row_pitch;
  Bits<17> destination_group_pitch;
  Bits<8> destination_gap;
  Bits<1> partial;
  Bits<1> narrow;
  Bits<15> height;
  Bits<15> width;
  Bits<15> groups;
  Bits<11> column_gap;
  Bits<1> average;
  Bits<1> count_padding;

  static Pool decode(const Wide<512>& words) {
    Pool fields;
    fields.stride = words.field<16, 5>();
    fields.column_stride = words.field<21, 7>();
    fields.window_height = words.field<32, 16>();
    fields.window_width = words.field<48, 16>();
    fields.source = words.field<64, 17>();
    fields.source_row_pitch = words.field<81, 17>();
    fields.source_group_pitch = words.field<98, 17>();
    fields.row_gap = words.field<115, 5>();
    fields.padding = words.field<120, 8>();
    fields.source_height = words.field<128, 15>();
    fields.source_width = words.field<143, 15>();
    fields.source_paired = words.field<158, 1>();
    fields.destination_paired = words.field<159, 1>();
    fields.top = words.field<160, 16>();
    fields.left = words.field<176, 16>();
    fields.destination = words.field<192, 17>();
    fields.destination_row_pitch = words.field<209, 17>();
    fields.destination_group_pitch = words.field<226, 17>();
    fields.destination_gap = words.field<243, 8>();
    fields.partial = words.field<251, 1>();
    fields.narrow = words.field<252, 1>();
    fields.height = words.field<256, 15>();
    fields.width = words.field<271, 15>();
    fields.groups = words.field<286, 15>();
    fields.column_gap = words.field<301, 11>();
    fields.average = words.field<320, 1>();
    fields.count_padding = words.field<321, 1>();
    return fields;
  }
};

}  // namespace conv
}  // namespace fulgurite
