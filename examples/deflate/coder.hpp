// Gives a pair's tokens the fixed Huffman codes of RFC 1951, sections 3.2.5 and 3.2.6.
#pragma once

#include "common/select.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace deflate {

// A Huffman code enters the stream from its highest bit.
constexpr unsigned reversed(unsigned code, unsigned count) {
  unsigned result = 0;
  for (unsigned i = 0; i < count; ++i) result |= ((code >> i) & 1U) << (count - 1 - i);
  return result;
}

struct CodeTable {
  std::uint32_t at[256];  // a code's count, above its 16 bits

  constexpr void set(unsigned index, unsigned symbol, unsigned extra, unsigned extra_count) {
    const unsigned width = symbol < 144 ? 8 : symbol < 256 ? 9 : symbol < 280 ? 7 : 8;
    const unsigned code = symbol < 144   ? 0x30 + symbol
                          : symbol < 256 ? 0x190 + symbol - 144
                          : symbol < 280 ? symbol - 256
                                         : 0xc0 + symbol - 280;
    at[index] = reversed(code, width) | extra << width | (width + extra_count) << 16;
  }
};

constexpr CodeTable make_literals() {
  CodeTable table{};
  for (unsigned byte = 0; byte < 256; ++byte) table.set(byte, byte, 0, 0);
  return table;
}

// By the length less three. From 11 on, each four symbols take one more extra bit.
constexpr CodeTable make_lengths() {
  CodeTable table{};
  for (unsigned index = 0; index < 255; ++index) {
    const unsigned extra = index < 8 ? 0 : bits_for(index) - 3;
    table.set(index, 257 + 4 * extra + (index >> extra), index & low_mask(int(extra)), extra);
  }
  table.set(255, 285, 0, 0);
  return table;
}

constexpr CodeTable kLiterals = make_literals();
constexpr CodeTable kLengths = make_lengths();

class Coder {
 public:
  struct In {
    Tokens tokens;
    FULGURITE_PINS(tokens)
  };
  struct Out {
    Body coded;
    FULGURITE_PINS(coded)
  };

  Out outputs() const { return {{{Bits<64>(all_.bits), Bits<7>(all_.count)}, ends_.back()}}; }

  void tick(const In& in) {
    all_ = joined<kHeadBits + kDistanceBits>(head_, distance_code_);
    head_ = joined<kHeadBits>(first_, second_);
    distance_code_ = choose(matches_, code_of_distance(), Code<kDistanceBits>{});

    const Tokens& tokens = in.tokens;
    const Bits<8> length(tokens.length - kShortestMatch);
    first_ = literal<9>(tokens.literals, 0);
    second_ =
        choose(tokens.matches, look_up<13>(kLengths, length), literal<13>(tokens.literals, 1));
    matches_ = tokens.matches;
    classify(tokens.distance);
    shift_in(ends_, tokens.ends);
  }

 private:
  static constexpr int kMostExtra = bits_for(2 * kWindowPairs - 1) - 2;  // bits, of a distance
  static constexpr int kDistanceBits = 5 + kMostExtra;
  static constexpr int kHeadBits = 9 + 13;  // a literal and a length

  template <int Width>
  static Code<Width> look_up(const CodeTable& table, unsigned index) {
    const std::uint32_t entry = table.at[index];
    return {Bits<Width>(entry), Bits<bits_for(Width)>(entry >> 16)};
  }

  template <int Width>
  static Code<Width> literal(const Pair& pair, int index) {
    const Code<Width> code = look_up<Width>(kLiterals, pair.byte(index));
    return choose(pair.valid.bit(index), code, Code<Width>{});
  }

  template <int Width, int First, int Second>
  static Code<Width> joined(const Code<First>& first, const Code<Second>& second) {
    return {Bits<Width>(first.bits | std::uint64_t{second.bits} << first.count),
            Bits<bits_for(Width)>(first.count + second.count)};
  }

  // A distance's symbol is the place of its highest bit, and then the bit below that one.
  void classify(Distance distance) {
    distance_ = distance;
    place_code_ = 0;
    extra_count_ = 0;
    for (int extra = 0; extra <= kMostExtra; ++extra) {
      if (!distance.bit(extra + 1)) continue;
      place_code_ = reversed(extra + 1, 4);
      extra_count_ = extra;
    }
  }

  Code<kDistanceBits> code_of_distance() const {
    const unsigned symbol = place_code_ | unsigned{distance_.bit(extra_count_)} << 4;
    const unsigned extra = distance_ & ((1U << extra_count_) - 1);
    return {Bits<kDistanceBits>(symbol | extra << 5),
            Bits<bits_for(kDistanceBits)>(5 + extra_count_)};
  }

  Code<9> first_;
  Code<13> second_;
  Bit matches_;
  Distance distance_;
  Bits<4> place_code_, extra_count_;
  Code<kHeadBits> head_;
  Code<kDistanceBits> distance_code_;
  Code<kHeadBits + kDistanceBits> all_;
  std::array<Bit, 3> ends_;
};

}  // namespace deflate
}  // namespace fulgurite
