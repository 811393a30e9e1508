// DEFLATE (RFC 1951) with fixed codes, at two bytes a clock whatever the data. Nothing stalls.
//
//   scratchpad -> Reader -> 4 Matchers -> Parser -> Coder -> Framer -> scratchpad
//                   |                                          ^
//                   +---- the bytes again, if they grew -------+
#pragma once

#include <array>

#include "common/pins.hpp"
#include "scratchpad/ports.hpp"

namespace fulgurite {
namespace deflate {

constexpr int kWindowPairs = 8192;
constexpr int kMatchers = 4;  // those of odd index find odd distances
constexpr int kSpan = 10;     // bytes that a matcher compares in a clock
constexpr unsigned kShortestMatch = 3;
constexpr unsigned kLongestMatch = 258;

using Distance = Bits<bits_for(2 * kWindowPairs - 1)>;  // in bytes, less one
using PairDistance = Bits<bits_for(kWindowPairs - 1)>;  // in pairs, less one
using Length = Bits<bits_for(kLongestMatch)>;

// Starts a pass over a block.
struct Scan {
  Bit valid;
  Bit copies;  // by words for a stored block, not by pairs
  scratchpad::WordAddress first;
  Bits<16> length;
  FULGURITE_PINS(valid, copies, first, length)
};

// Two bytes of a block, the first at an even place. A block's pairs come without a gap.
struct Pair {
  Bits<2> valid;
  Bits<16> bytes;  // zero where not valid
  FULGURITE_PINS(valid, bytes)

  bool any() const { return valid.bit(0); }
  unsigned byte(int index) const { return (bytes >> (8 * index)) & 0xffU; }
};

// How many bytes repeat from each byte of a pair, as far as the span shows.
struct Match {
  std::array<Bits<bits_for(kSpan)>, 2> length;
  PairDistance distance;
  FULGURITE_PINS(length, distance)
};

// What a pair adds to the block. A match stands in the place of the second literal.
struct Tokens {
  Pair literals;
  Bit matches;
  Length length;
  Distance distance;
  Bit ends;  // the block; nothing comes with it
  FULGURITE_PINS(literals, matches, length, distance, ends)
};

// Bits of the stream, the first lowest. Those above `count` are zero.
template <int Width>
struct Code {
  Bits<Width> bits;
  Bits<bits_for(Width)> count;
  FULGURITE_PINS(bits, count)
};

struct Body {
  Code<64> code;
  Bit ends;  // the block; nothing comes with it
  FULGURITE_PINS(code, ends)
};

// Moves each item of a delay line one place on.
template <class T, std::size_t N>
void shift_in(std::array<T, N>& line, const T& newest) {
  for (std::size_t age = N - 1; age > 0; --age) line[age] = line[age - 1];
  line[0] = newest;
}

}  // namespace deflate
}  // namespace fulgurite
