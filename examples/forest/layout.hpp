// Generated from layout.rdl by fulgurite.layouts.generate.
// clang-format off
#pragma once

#include "common/bits.hpp"

namespace fulgurite {
namespace forest {

struct Score {
  static constexpr unsigned kOpcode = 0x00;
  Bits<1> narrow;
  Bits<32> records;
  Bits<32> model;
  Bits<32> votes;
  Bits<22> model_lines;
  Bits<9> slots;
  Bits<9> column_words;
  Bits<7> vote_words;
  Bits<10> column_mask;
  Bits<7> class_mask;

  static Score decode(const Wide<512>& words) {
    Score fields;
    fields.narrow = words.field<16, 1>();
    fields.records = words.field<32, 32>();
    fields.model = words.field<64, 32>();
    fields.votes = words.field<96, 32>();
    fields.model_lines = words.field<128, 22>();
    fields.slots = words.field<160, 9>();
    fields.column_words = words.field<192, 9>();
    fields.vote_words = words.field<208, 7>();
    fields.column_mask = words.field<224, 10>();
    fields.class_mask = words.field<240, 7>();
    return fields;
  }
};

}  // namespace forest
}  // namespace fulgurite
