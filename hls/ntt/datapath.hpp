// Arithmetic modulo a prime q of up to W bits, in steps of one DSP block or one adder.
#pragma once

#include <array>
#include <cstdint>

#include "config.hpp"

namespace fulgurite {
namespace ntt {

// A digit times a limb, plus a limb, is one DSP48. The top limb has up to 24 bits.
constexpr int kDigitBits = 15;
constexpr int kLimbBits = 18;
using Digit = Bits<kDigitBits>;

// Every prime is 1 modulo 2N, so its lowest bits are known.
constexpr int kKnownBits = kLeastLogTransform + 1;

template <int W>
bool is_modulus(std::uint64_t q) {
  return Bits<kKnownBits>(q) == 1 && q >> W == 0;
}

template <int W>
Bits<W> only_if(bool condition, Bits<W> value) {
  return Bits<W>(value & (condition ? low_mask(W) : 0));
}

// x mod q, for x < 2q.
template <int W>
Bits<W> reduce_once(Bits<W + 1> x, Bits<W> q) {
  const Bits<W + 2> less(std::uint64_t{x} - q);
  return Bits<W>(less.bit(W + 1) ? std::uint64_t{x} : std::uint64_t{less});
}

// x mod q, for -q <= x < q in two's complement.
template <int W>
Bits<W> lift_once(Bits<W + 1> x, Bits<W> q) {
  return Bits<W>(x + only_if(x.bit(W), q));
}

// A number below 2q times a digit, which can be more than 64 bits.
template <int W>
struct Long {
  Bits<kLimbBits> low;
  Bits<W + 1 + kDigitBits - kLimbBits> high;

  static Long of(std::uint64_t value) {
    return {Bits<kLimbBits>(value), decltype(high)(value >> kLimbBits)};
  }
  Bits<W + 1> without_low_digit() const {
    return Bits<W + 1>(low >> kDigitBits | std::uint64_t{high} << (kLimbBits - kDigitBits));
  }
};

// A Long before its carries have moved from limb to limb.
template <int W>
struct Columns {
  static constexpr int kLowLimbs = W / kLimbBits - (W % kLimbBits <= 6 ? 1 : 0);
  static constexpr int kTopAt = kLowLimbs * kLimbBits;
  static_assert(kLowLimbs == 1 || kLowLimbs == 2, "one adder must resolve the carries");

  std::array<Bits<kLimbBits + kDigitBits>, kLowLimbs> low;
  Bits<W + 1 + kDigitBits - kTopAt> top;
};

template <int W>
Columns<W> multiply(Digit digit, Bits<W> word) {
  Columns<W> columns;
  for (int i = 0; i < Columns<W>::kLowLimbs; ++i) {
    columns.low[i] = std::uint64_t{digit} * Bits<kLimbBits>(word >> (i * kLimbBits));
  }
  columns.top = std::uint64_t{digit} * (word >> Columns<W>::kTopAt);
  return columns;
}

template <int W>
Columns<W> add(Columns<W> columns, const Long<W>& sum) {
  for (int i = 0; i < Columns<W>::kLowLimbs; ++i) {
    columns.low[i] += i == 0 ? sum.low : Bits<kLimbBits>(sum.high);
  }
  columns.top += sum.high >> (Columns<W>::kTopAt - kLimbBits);
  return columns;
}

template <int W>
Columns<W> multiply_add(Digit digit, Bits<W> word, const Long<W>& sum) {
  return add(multiply(digit, word), sum);
}

// Even columns do not overlap, so they need no adder between them.
template <int W>
Long<W> carry(const Columns<W>& columns) {
  const std::uint64_t spilt = columns.low[0] >> kLimbBits, top = columns.top;
  Long<W> sum;
  sum.low = columns.low[0];
  sum.high =
      columns.low.size() == 1 ? spilt + top : (spilt | top << kLimbBits) + columns.low.back();
  return sum;
}

// The m for which digit + m * q ends in a zero digit. With q = 1 + 256 k, it is
// 256 k * digit - digit. Seven bits of that product are too few for a DSP block, or even for carry
// chains, so its rows are added with saved carries.
template <int W>
Digit quotient_digit(Digit digit, Bits<W> q) {
  static_assert(kDigitBits <= 2 * kKnownBits, "(256 k)^2 must vanish");
  const Bits<kKnownBits> low(digit);
  unsigned sum = ~digit >> kKnownBits, carries = low == 0;
  for (int i = 0; i < kDigitBits - kKnownBits; ++i) {
    const unsigned row = only_if(q.bit(kKnownBits + i), Digit(digit << i));
    const unsigned odd = sum ^ row;
    const unsigned majority = (sum & row) | (odd & carries);
    sum = odd ^ carries;
    carries = majority << 1;
  }
  return Digit((sum + carries) << kKnownBits | Bits<kKnownBits>(-low));
}

inline bool parity(unsigned value) {
  for (int shift = 8; shift > 0; shift /= 2) value ^= value >> shift;
  return (value & 1U) != 0;
}

// The low `count` bits.
inline unsigned ones(unsigned count) { return ~(~0U << count); }

}  // namespace ntt
}  // namespace fulgurite
