// A CKKS message on chip: N / 2 lines, each two numbers of 60 bits in fixed point.
//
// As slots, and in the FFT, a line is a complex number. Number j lies in line j / 2 of the first
// half if j is even, and of the second if it is odd. As coefficients, line k holds 2k and 2k + 1.
// Complex number j is coefficients j and j + N / 2, so one exchange between lines k and k + N / 4
// leads from either order to the other.
//
// The lines follow polynomial 0 in its RAMs, or at the largest degree take its place. A line's bank
// is the parity of its number, so any two that differ in one bit can be read in one clock.
#pragma once

#include <array>
#include <cstdint>

#include "../common/select.hpp"
#include "datapath.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace ntt {

constexpr int kFixedBits = 60;
constexpr int kGuardBits = 4;  // after the point, where the FFT's rounding errors stay
using Fixed = Bits<kFixedBits>;

struct Complex {
  Fixed real, imaginary;
  FULGURITE_PINS(real, imaginary)
};

// Of the four words of 30 bits in a line, each number's lower one comes first.
template <class Config>
Complex complex_of(const LineWords<Config>& words) {
  std::array<Fixed, 2> parts;
  for (unsigned lane = 0; lane < Config::kLanes; ++lane) {
    const unsigned bit = lane * kFixedBits * 2 / Config::kLanes;
    Fixed& part = parts[bit / kFixedBits];
    part = part | std::uint64_t{words[lane]} << bit % kFixedBits;
  }
  return {parts[0], parts[1]};
}

template <class Config>
LineWords<Config> words_of(const Complex& number) {
  LineWords<Config> words;
  for (unsigned lane = 0; lane < Config::kLanes; ++lane) {
    const unsigned bit = lane * kFixedBits * 2 / Config::kLanes;
    words[lane] = (bit < kFixedBits ? number.real : number.imaginary) >> bit % kFixedBits;
  }
  return words;
}

template <class Config>
using LinePair = std::array<LineWords<Config>, 2>;

template <class Config>
using Spots = std::array<Bits<bits_for(Config::kMessageBankLines - 1)>, kBanks>;

// Where two lines lie, the top one and the bottom one: at a spot in each bank.
template <class Config>
struct Pair {
  Bit crossed;  // the top line is bank 1's
  Spots<Config> spots;
  FULGURITE_PINS(crossed, spots)

  static Pair of(unsigned top, unsigned bottom, unsigned slots) {
    Pair pair;
    pair.crossed = parity(top);
    pair.spots[0] = ((pair.crossed ? bottom : top) | slots) / kBanks;
    pair.spots[1] = ((pair.crossed ? top : bottom) | slots) / kBanks;
    return pair;
  }
};

// Its lines are on the Polynomial's pins kLineLatency clocks later, the top one first.
template <class Config>
struct PairRead {
  Bit enable;
  Pair<Config> pair;
  FULGURITE_PINS(enable, pair)
};

template <class Config>
using WordMasks = std::array<Bits<Config::kLanes>, 2>;

// Everything in the order of the banks.
template <class Config>
struct PairWrite {
  Bit enable;
  Spots<Config> spots;
  WordMasks<Config> words;
  LinePair<Config> lines;
  FULGURITE_PINS(enable, spots, words, lines)
};

// A write whose top line comes first.
template <class Config>
struct Put {
  Bit enable;
  Pair<Config> pair;
  WordMasks<Config> words;
  LinePair<Config> lines;
  FULGURITE_PINS(enable, pair, words, lines)

  PairWrite<Config> by_bank() const {
    return {enable,
            pair.spots,
            {pick(words, pair.crossed), pick(words, !pair.crossed)},
            {pick(lines, pair.crossed), pick(lines, !pair.crossed)}};
  }
};

// What the Fourier unit does in one command; layout.rdl has the meanings.
template <class Config>
struct Task {
  Bit inverse;  // `inverse_fft` or `round`
  Bit edge;     // `round` or `lift`
  Fixed bias, kept_bits;
  FULGURITE_PINS(inverse, edge, bias, kept_bits)
};

// One clock's work for it, on the pair that is read in the same clock.
struct Turn {
  Bit valid;
  Bit odd;     // in the FFT, the block is an odd one; at an edge, the bottom line is made
  Bit spends;  // the last work for a line of the transfer
  FULGURITE_PINS(valid, odd, spends)
};

struct Outcome {
  Bit spent, overflow;
  FULGURITE_PINS(spent, overflow)
};

}  // namespace ntt
}  // namespace fulgurite
