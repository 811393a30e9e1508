// Which round each stage does, and the block that waits to enter.
//
// A stage's round key comes from a Ram of its own, so the ring asks for it a clock ahead.
#pragma once

#include <array>

#include "../common/select.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace riscv {

template <int Stages>
class Ring {
 public:
  const Block& fresh() const { return fresh_; }
  unsigned waiting() const { return pairs_; }  // pairs of that block
  bool takes_fresh() const { return !lapping_; }
  bool enters(bool advance) const { return advance && takes_fresh() && pairs_.bit(1); }
  bool finished() const { return finished_; }

  bool empty() const {
    bool busy = pairs_ != 0 || finished_;
    for (const Bits<4>& round : round_) busy = busy || round != 0;
    return !busy;
  }

  RoundControl control(int stage, bool advance, bool inverse) const {
    return {Bit(advance && round(stage) != 0), Bit(inverse), last_[stage]};
  }

  // With no block on its way, the first stage gets ready for a fresh one.
  RamRead<kKeyPlaces> key_read(int stage, bool advance, bool inverse) const {
    const unsigned next = next_round(stage);
    return {Bit(advance), Bits<5>(key_place(inverse, next == 0 ? 1 : next))};
  }

  void tick(bool advance, const Stream<Pair>& pair, const Block& first_key, unsigned rounds) {
    const Ring before = *this;
    if (enters(advance)) pairs_ = 0;
    if (pair.valid) {
      put(fresh_.word, before.pairs_.bit(0), pair.data ^ pick(first_key.word, before.pairs_));
      pairs_ = before.pairs_.bit(0) ? 2 : 1;
    }
    if (!advance) return;
    finished_ = false;
    for (int stage = 0; stage < Stages; ++stage) {
      finished_ = finished_ || before.last_[stage];
      round_[stage] = before.next_round(stage);
      last_[stage] = round_[stage] == rounds;
    }
    lapping_ = round_[0] != 0;
  }

  void clear() {
    round_ = {};
    last_ = {};
    pairs_ = 0;
    lapping_ = finished_ = Bit(false);
  }

 private:
  // Zero for a stage that is idle.
  unsigned round(int stage) const {
    return stage == 0 && takes_fresh() ? unsigned{pairs_.bit(1)} : +round_[stage];
  }

  unsigned next_round(int stage) const {
    const int previous = (stage + Stages - 1) % Stages;
    return round(previous) == 0 || last_[previous] ? 0 : Bits<4>(round(previous) + 1);
  }

  Block fresh_;
  Bits<2> pairs_;
  std::array<Bits<4>, Stages> round_;
  std::array<Bit, Stages> last_;
  Bit lapping_, finished_;
};

}  // namespace riscv
}  // namespace fulgurite
