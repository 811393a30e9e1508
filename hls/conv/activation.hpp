// A lane's last step: two bytes through a table, or a curve added to one 16-bit value.
//
// A table's word is eight bytes, or two straight pieces of the curve: each its start, then its
// rise.
#pragma once

#include "ports.hpp"

namespace fulgurite {
namespace conv {

class Activation {
 public:
  using Clipped = std::array<Bits<16>, 2>;  // the second only of bytes

  std::array<TableRead, 2> reads(const Clipped& clipped) const {
    using Address = decltype(TableRead::address);
    const unsigned first = narrow_ ? clipped[0] / 8 : zoomed_ >> 8;
    return {{{look_up_, Address(table_ * kTableWords + first % kTableWords)},
             {look_up_, Address(table_ * kTableWords + clipped[1] / 8 % kTableWords)}}};
  }

  Bits<16> result() const { return Bits<16>(total_ >> kPieceBits); }

  // `clipped` is a clock behind `value`, and `words` two.
  void tick(const Finish& finish, std::int64_t value, const Clipped& clipped,
            const std::array<Wide<64>, 2>& words) {
    total_ = climb_ + level_;
    climb_ = rise_.as_signed() * static_cast<std::int64_t>(fraction_);
    level_ = (plain_[1] + start_) << kPieceBits | 1U << (kPieceBits - 1);

    const std::uint64_t word = words[0].word[0];
    const std::uint32_t piece = place_.bit(kPieceBits) ? word >> 32 : word;
    const std::uint32_t bytes = byte_at(word, 0) | byte_at(words[1].word[0], 1) << 8;
    start_ = !look_up_ ? 0 : narrow_ ? bytes : piece;
    rise_ = look_up_ && !narrow_ ? piece >> 16 : 0;
    fraction_ = place_;

    const unsigned both = (clipped[0] & 0xffU) | clipped[1] << 8;
    shift_in(plain_, Bits<16>(!narrow_ ? +clipped[0] : look_up_ ? 0 : both));
    bytes_at_ = {Bits<3>(clipped[0]), Bits<3>(clipped[1])};
    place_ = zoomed_;
    const bool beyond = overflows<16 - 7>(value, 7 - finish.zoom);
    zoomed_ = beyond ? (value < 0 ? 0 : 0xffff) : Bits<16>(value) << finish.zoom ^ 0x8000U;
    narrow_ = finish.narrow;
    look_up_ = finish.look_up;
    table_ = finish.table;
  }

 private:
  static constexpr int kPieceBits = 7;

  std::uint32_t byte_at(std::uint64_t word, int which) const {
    return (word >> (8 * bytes_at_[which])) & 0xffU;
  }

  Bit narrow_, look_up_, table_;
  Bits<16> zoomed_;
  Bits<kPieceBits + 1> place_;
  std::array<Bits<3>, 2> bytes_at_;
  std::array<Bits<16>, 2> plain_;
  Bits<16> start_, rise_;
  Bits<kPieceBits> fraction_;
  Bits<16 + kPieceBits> level_, climb_, total_;
};

}  // namespace conv
}  // namespace fulgurite
