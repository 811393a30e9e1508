// The negacyclic NTT modulo a prime, in SEAL's order: output i is the polynomial at
// root^(2 bitreverse(i) + 1). The inverse gives the coefficients again, already divided by N.
//
//   in, out: a coefficient a beat, below the prime.
//
// Vitis is asked for a butterfly a clock in each unit, and a beat a clock in and out at once.
#pragma once

#include <algorithm>

#include "ntt_stage.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace stream {

template <int WordBits, int Degree, Direction Way, int Units = 1>
struct NttConfig {
  static_assert(WordBits == 30 || WordBits == 60, "a word is two or four digits");
  static_assert(is_power_of_two(Degree) && Degree >= 256 && Degree <= 65536,
                "the degree is a power of two from 256 to 65536");
  static_assert(is_power_of_two(Units) && Units <= 32, "1 to 32 units, a power of two");

  static constexpr int kWordBits = WordBits;
  static constexpr unsigned kDegree = Degree;
  static constexpr int kStages = bits_for(Degree - 1);
  static constexpr bool kInverse = Way == Direction::kInverse;
  static constexpr unsigned kUnits = Units;
  static constexpr unsigned kRows = Degree / Units;

  using Coefficient = typename Bits<WordBits>::Value;
  using Modulus = detail::Modulus<WordBits>;
  // Row r of buffer b is at 2 (r / 2) + b, in the bank that the parity of r names. Two rows that
  // differ in one bit, as the partners of a step do, never share a bank.
  using Bank = Coefficient[Units][kRows];
};

namespace detail {

template <class Config>
unsigned bit_reversed(unsigned index) {
  unsigned reversed = 0;
  for (int i = 0; i < Config::kStages; ++i) reversed = reversed << 1 | ((index >> i) & 1U);
  return reversed;
}

// Puts root^e at bitreverse(e), each as root^m root^j with m a power of two, so that no product
// waits for the one before it. Says whether root^N, which lands in the unused place 0, is -1.
template <class Config>
bool tabulate(typename Config::Bank& twiddles, typename Config::Modulus modulus, Word root) {
  using Residue = typename Config::Modulus::Residue;
  const auto power = [&twiddles](unsigned exponent) -> typename Config::Coefficient& {
    const unsigned at = bit_reversed<Config>(exponent);
    return twiddles[at % Config::kUnits][at / Config::kUnits];
  };
  power(1) = modulus.scaled(Residue(root));
  FULGURITE_ROLLED
  for (unsigned m = 1; m < Config::kDegree; m *= 2) {
    const Residue step(power(m));
    for (unsigned j = 1; j <= m; ++j) {
      FULGURITE_VITIS(pipeline II = 1)
      FULGURITE_VITIS(dependence variable = twiddles type = inter false)
      power(m + j) = modulus.multiply(Residue(power(j)), step);
    }
  }
  return power(Config::kDegree) == modulus.scaled(Residue(modulus.q - 1));
}

// Fills one buffer with the next polynomial, while the last one's result leaves the other.
template <class Config, class In, class Out>
void exchange(typename Config::Bank& even, typename Config::Bank& odd, unsigned filled, In& in,
              bool reads, Out& out, bool writes, Word q) {
  FULGURITE_ROLLED
  for (unsigned i = 0; i < Config::kDegree; ++i) {
    FULGURITE_VITIS(pipeline II = 1)
    FULGURITE_VITIS(dependence variable = even type = inter false)
    FULGURITE_VITIS(dependence variable = odd type = inter false)
    const unsigned unit = i % Config::kUnits, row = i / Config::kUnits;
    const unsigned from = (row & ~1U) | (filled ^ 1U), to = from ^ 1U;
    const bool is_odd = ntt::parity(row);
    if (writes) out.write(is_odd ? odd[unit][from] : even[unit][from]);
    if (!reads) continue;
    const auto fresh = in.read();
    holds(fresh < q, "a coefficient is below the prime");
    if (is_odd) odd[unit][to] = fresh;
    if (!is_odd) even[unit][to] = fresh;
  }
}

template <class Config>
bool suits_the_degree(Word q) {
  return holds(q > 1 && q % (2 * Config::kDegree) == 1 && ntt::is_modulus<Config::kWordBits>(q),
               "the prime is 1 modulo 2N, and fits the word");
}

}  // namespace detail

// Transforms `count` polynomials. The root has order 2N, and is the same in both directions.
// Returns whether it did the job.
template <class Config, class In, class Out>
bool transform(hls::stream<In>& in_beats, hls::stream<Out>& out_beats, Word q, Word root,
               std::uint32_t count = 1) {
  FULGURITE_VITIS(inline recursive)
  using Coefficient = typename Config::Coefficient;
  static_assert(detail::carries<In, Coefficient>() && detail::carries<Out, Coefficient>(),
                "a beat has 32 bits for words of 30, and 64 for words of 60");
  detail::Reader<In> in(in_beats);
  detail::Writer<Out> out(out_beats);
  if (!detail::suits_the_degree<Config>(q)) return false;
  const typename Config::Modulus modulus{Bits<Config::kWordBits>(q)};
  typename Config::Bank even, odd, twiddles;
  FULGURITE_VITIS(array_partition variable = even type = complete dim = 1)
  FULGURITE_VITIS(array_partition variable = odd type = complete dim = 1)
  FULGURITE_VITIS(array_partition variable = twiddles type = complete dim = 1)
  const bool is_root = root < q && detail::tabulate<Config>(twiddles, modulus, root);
  if (!holds(is_root, "the root has order 2N, and is below the prime")) return false;

  unsigned buffer = 0;
  bool ends_packet = false;
  for (std::uint32_t done = 0;; ++done, buffer ^= 1U) {
    detail::exchange<Config>(even, odd, buffer, in, done != count, out, done != 0, q);
    out.end_item(ends_packet);
    if (done == count) return in.intact();
    ends_packet = in.end_item(done + 1 == count);
    if (!in.intact()) count = done + 1;
    FULGURITE_ROLLED
    for (int s = 0; s < Config::kStages; ++s, buffer ^= 1U) {
      const unsigned groups = Config::kInverse ? Config::kDegree / 2 >> s : 1U << s;
      detail::stage<Config>(even, odd, buffer, twiddles, groups, modulus);
    }
  }
}

// The root that SEAL and the overlays use. This is for the host or a testbench, not for synthesis.
template <class Config>
Word smallest_root(Word q) {
  using Residue = typename Config::Modulus::Residue;
  if (!detail::suits_the_degree<Config>(q)) return 0;
  const typename Config::Modulus modulus{Residue(q)};
  // Half of all numbers give a root, if q is a prime.
  for (Word base = 2; base < std::min<Word>(q, 4096); ++base) {
    Residue root = modulus.power(Residue(base), q / (2 * Config::kDegree));
    if (modulus.power(root, Config::kDegree) != q - 1) continue;
    const Residue step = modulus.scaled(modulus.power(root, 2));
    Word smallest = root;
    for (unsigned i = 1; i < Config::kDegree; ++i) {
      root = modulus.multiply(root, step);
      smallest = std::min<Word>(smallest, root);
    }
    return smallest;
  }
  holds(false, "the modulus is a prime");
  return 0;
}

}  // namespace stream
}  // namespace fulgurite
