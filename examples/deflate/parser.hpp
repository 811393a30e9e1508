// Cuts a block into literals and matches: at each free byte the longest match, and then the
// nearest.
//
// Where several fill their span, it follows them all, and takes the one that lasts longest.
#pragma once

#include "common/select.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace deflate {

class Parser {
 public:
  struct In {
    Pair pair;
    std::array<Match, kMatchers> matches;
    FULGURITE_PINS(pair, matches)
  };
  struct Out {
    Tokens tokens;
    FULGURITE_PINS(tokens)
  };

  Out outputs() const { return {tokens_}; }

  void tick(const In& in) {
    parse();
    tokens_.ends = in_block_ && !pair_.any();
    in_block_ = pair_.any();
    pair_ = in.pair;
    rank(in.matches);
  }

 private:
  using Set = Bits<kMatchers>;
  static constexpr unsigned kAll = low_mask(kMatchers);
  static constexpr unsigned kStride = kSpan - 2;  // what a further span can add

  // The matches from one byte of the pair.
  struct Ranking {
    std::array<Bits<bits_for(kSpan)>, kMatchers> length;
    std::array<Set, kMatchers> beaten_by;
    Set full;  // those that last to the end of the span
    Bit usable;
  };

  struct Choice {
    unsigned length, distance;
  };

  void rank(const std::array<Match, kMatchers>& matches) {
    for (int i = 0; i < kMatchers; ++i) distances_[i] = matches[i].distance << 1 | (i + 1) % 2;
    for (int start = 0; start < 2; ++start) {
      Ranking ranking;
      std::array<unsigned, kMatchers> merit{};
      for (int i = 0; i < kMatchers; ++i) {
        const unsigned length = ranking.length[i] = matches[i].length[start];
        merit[i] = length * 2 * kWindowPairs | Distance(~distances_[i]);
        ranking.full = ranking.full | unsigned{length == kSpan - unsigned(start)} << i;
        ranking.usable = ranking.usable || length >= kShortestMatch;
      }
      for (int i = 0; i < kMatchers; ++i) {
        unsigned better = 0;
        for (int other = 0; other < kMatchers; ++other) {
          const bool beats = other < i ? merit[other] >= merit[i] : merit[other] > merit[i];
          better |= unsigned{beats} << other;
        }
        ranking.beaten_by[i] = better;
      }
      rankings_[start] = ranking;
    }
  }

  Choice best(const Ranking& ranking, unsigned among) const {
    Choice choice{0, 0};
    for (int i = 0; i < kMatchers; ++i) {
      const bool wins = Set(among).bit(i) && (ranking.beaten_by[i] & among) == 0;
      choice.length |= wins ? +ranking.length[i] : 0;
      choice.distance |= wins ? +distances_[i] : 0;
    }
    return choice;
  }

  void parse() {
    const bool extends = running_ != 0 && covered_ == 2;
    const bool starts_first = covered_ == 0 && rankings_[0].usable;
    const bool starts_second = covered_ <= 1 && !starts_first && rankings_[1].usable;
    const bool first_is_literal = covered_ == 0 && !starts_first;
    const bool second_is_literal = covered_ <= 1 && !starts_first && !starts_second;
    tokens_.literals.valid = pair_.valid & (unsigned{first_is_literal} | second_is_literal << 1);
    tokens_.literals.bytes = pair_.bytes;

    const unsigned among = running_ != 0 ? +running_ : kAll;
    const Choice first = best(rankings_[0], among);
    if (starts_second) {
      const Choice second = best(rankings_[1], kAll);
      follow(second, second.length, second.length - 1, rankings_[1].full);
    } else if (extends && tokens_.length > kLongestMatch - kStride) {
      running_ = 0;
      covered_ = 0;
    } else if (extends || starts_first) {
      const unsigned before = extends ? tokens_.length - 2 : 0;
      follow(first, before + first.length, first.length - 2, rankings_[0].full & among);
    } else {
      covered_ = covered_ <= 2 ? 0 : covered_ - 2;
    }
    tokens_.matches = (extends || starts_first || starts_second) && running_ == 0;
  }

  void follow(const Choice& choice, unsigned length, unsigned covered, unsigned running) {
    tokens_.length = length;
    tokens_.distance = choice.distance;
    covered_ = covered;
    running_ = running;
  }

  Pair pair_;
  std::array<Distance, kMatchers> distances_;
  std::array<Ranking, 2> rankings_;
  Bit in_block_;
  Bits<bits_for(kStride)> covered_;  // bytes from this pair on that the last match has taken
  Set running_;                      // matchers in which it has not yet ended
  Tokens tokens_;                    // its length and distance stay until the next match
};

}  // namespace deflate
}  // namespace fulgurite
