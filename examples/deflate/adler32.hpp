// zlib's checksum (RFC 1950), of a pair a clock. It is whole three clocks after the last pair.
#pragma once

#include "ports.hpp"

namespace fulgurite {
namespace deflate {

class Adler32 {
 public:
  std::uint32_t value() const { return sum_of_sums_ << 16 | sum_; }

  void start(Bits<32> value) {
    sum_ = value;
    sum_of_sums_ = value >> 16;
  }

  void tick(const Pair& pair) {
    sum_of_sums_ = add(sum_of_sums_, both_sums_);
    both_sums_ = add(sums_[0], sums_[1]);
    const unsigned after_first = add(sum_, pair.byte(0));
    sum_ = add(sum_, pair.byte(0) + pair.byte(1));
    sums_[0] = pair.valid.bit(0) ? after_first : 0;
    sums_[1] = pair.valid.bit(1) ? +sum_ : 0;
  }

 private:
  static constexpr unsigned kModulus = 65521;

  static unsigned add(unsigned left, unsigned right) {
    const Bits<18> less(left + right - kModulus);
    return less.bit(17) ? left + right : +less;
  }

  Bits<16> sum_;
  std::array<Bits<16>, 2> sums_;  // after each byte of a pair
  Bits<16> both_sums_;
  Bits<16> sum_of_sums_;
};

}  // namespace deflate
}  // namespace fulgurite
