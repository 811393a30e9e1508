// From a word of 64 bits to one of W bits that equals word / 2^(64 - W) modulo q, without a DSP.
//
// It is Montgomery's reduction, two bits a clock. As q is 1 modulo 4, x + (-x mod 4) q divides
// by 4. The result may exceed q, which the NTT engine's multipliers allow.
#pragma once

#include <array>
#include <cstdint>

#include "../common/select.hpp"
#include "../ntt/datapath.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace ckks {

// 0, 3, 2 and 1 times the prime's unknown bits.
template <int W>
using Multiples = std::array<Bits<W + 2 - ntt::kKnownBits>, 4>;

template <int W>
std::uint64_t quartered(std::uint64_t x, const Multiples<W>& multiples) {
  const std::uint64_t multiple = pick(multiples, x & 3U);
  return (x >> 2) + (multiple << (ntt::kKnownBits - 2) | ((x & 3U) != 0 ? 1U : 0U));
}

// The steps down to a number below 2^Width + q.
template <int W, int Width>
class Quotient {
 public:
  Bits<Width + 1> value() const { return value_; }

  void tick(Word word, const Multiples<W>& multiples) {
    value_ = quartered<W>(earlier_.value(), multiples);
    earlier_.tick(word, multiples);
  }

 private:
  Quotient<W, Width + 2> earlier_;
  Bits<Width + 1> value_;
};

template <int W>
class Quotient<W, 62> {
 public:
  Bits<63> value() const { return value_; }
  void tick(Word word, const Multiples<W>& multiples) { value_ = quartered<W>(word, multiples); }

 private:
  Bits<63> value_;
};

template <int W>
class Reducer {
  static_assert(W % 2 == 0 && W <= 62, "whole steps of two bits");

 public:
  static constexpr int kLatency = (64 - W) / 2 + 1;

  Bits<W> result() const { return result_; }

  // The prime must stand for a clock before the first word.
  void tick(Word word, Bits<W> q) {
    const std::uint64_t once = q >> ntt::kKnownBits;
    result_ = ntt::reduce_once(quotient_.value(), Bits<W>(once << ntt::kKnownBits | 1U));
    quotient_.tick(word, {Multiple(0), thrice_, Multiple(once << 1), Multiple(once)});
    thrice_ = once + (once << 1);
  }

 private:
  using Multiple = typename Multiples<W>::value_type;

  Quotient<W, W> quotient_;
  Multiple thrice_;
  Bits<W> result_;
};

}  // namespace ckks
}  // namespace fulgurite
