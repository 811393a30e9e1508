// Keccak-f[1600] at a round a clock, with a word a clock in and out.
//
// A squeeze copies the state, so its words go out while the next permutation runs.
#pragma once

#include <array>

#include "../common/select.hpp"
#include "../common/skid.hpp"
#include "../keccak/datapath.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace ckks {

class Core {
 public:
  // Of the sources and of the sinks, one at most is at work. An idle sink is always ready.
  struct In {
    Stream<Step> seeded, hashed;
    Bit sampler_ready, expander_ready;
    FULGURITE_PINS(seeded, hashed, sampler_ready, expander_ready)
  };
  struct Out {
    Bit seeded_ready;
    Stream<Word> word;
    FULGURITE_PINS(seeded_ready, word)
  };

  Out outputs() const { return {Bit(steps_.ready()), words_.head()}; }

  void tick(const In& in) {
    const Step step = steps_.head().data;
    const bool rested = !permutes_ && rounds_left_ <= 1;
    const bool has_room = step.squeezes == 0 || (unread_ == 0 && !copies_);
    const bool taken = steps_.head().valid && rested && has_room;

    give_out(in.sampler_ready && in.expander_ready);
    update_state();
    decode(step, taken);
    steps_.tick(choose(in.seeded.valid, in.seeded, in.hashed), taken);
  }

 private:
  static_assert(kRounds == keccak::full_rounds(64), "the standard's rounds");

  // A clock ahead, since each of these bits drives up to 1,600 registers.
  void decode(const Step& step, bool taken) {
    copies_ = taken && step.squeezes != 0;
    clears_ = taken && step.clears;
    permutes_ = taken && step.permutes;
    for (unsigned i = 0; i < keccak::kLanes; ++i) {
      changes_[i] = permuting_ || (taken && step.lane == i);
    }
    squeezes_ = step.squeezes;
    word_ = step.word;
  }

  // With an enable for each lane, a bit's chi, absorption and their multiplexer fit one LUT.
  void update_state() {
    keccak::State<64> next;
    for (unsigned i = 0; i < keccak::kLanes; ++i) next[i] = state_[i] ^ word_;
    if (permuting_) next = keccak::next_rounds(state_, rounds_left_, 1);
    for (unsigned i = 0; i < keccak::kLanes; ++i) {
      state_[i] = choose(changes_[i], next[i], state_[i]);
    }
    if (clears_) state_ = {};
    permuting_ = permutes_ || rounds_left_ > 1;
    rounds_left_ = permutes_ ? kRounds : rounds_left_ - (rounds_left_ != 0);
  }

  void give_out(bool ready) {
    const bool reads = unread_ != 0 && words_.ready();
    words_.tick({Bit(unread_ != 0), pick(copy_, next_)}, ready);
    unread_ -= reads;
    next_ += reads;
    if (copies_) {
      copy_ = state_;
      unread_ = squeezes_;
      next_ = 0;
    }
  }

  Skid<Step> steps_;
  Bit copies_, clears_, permutes_, permuting_;
  std::array<Bit, keccak::kLanes> changes_;
  LaneCount squeezes_, unread_, next_;
  Word word_;
  Bits<5> rounds_left_;
  keccak::State<64> state_, copy_;
  Skid<Word> words_;
};

}  // namespace ckks
}  // namespace fulgurite
