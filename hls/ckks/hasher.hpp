// SHA-3 and SHAKE of padded messages, from the scratchpad and back to it.
//
// Neither the scratchpad nor a permutation ever stalls, so it spaces its steps by counting clocks.
// Rate: a block in `rate` + 24 clocks, and a block of output in 25.
#pragma once

#include <array>

#include "../keccak/datapath.hpp"
#include "../platform/ports.hpp"
#include "../scratchpad/ports.hpp"
#include "layout.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace ckks {

class Hasher {
 public:
  struct In {
    Dispatch command;
    Word fetched;
    Stream<Word> word;
    FULGURITE_PINS(command, fetched, word)
  };
  struct Out {
    scratchpad::WordRead read;
    scratchpad::WordWrite write;
    Stream<Step> step;
    Bit done;
    FaultCode fault;
    FULGURITE_PINS(read, write, step, done, fault)
  };

  Out outputs() const { return {read_, write_, step_, done_, fault_}; }

  void tick(const In& in) {
    if (phase_ != kIdle) {
      store(in.word);
      advance(in.fetched);
      issue();
    } else {
      done_ = false;
    }
    if (in.command.is(Digest::kOpcode)) start(Digest::decode(in.command.words));
  }

 private:
  enum Phase : unsigned { kIdle, kBegin, kLoad, kAbsorb, kSqueeze, kSave, kDrain };
  static constexpr unsigned kLeastRate = 9, kMostRate = 21;

  // A step that waits for its word.
  struct Order {
    Bit valid, clears, permutes;
    LaneCount squeezes, lane;
  };

  void start(const Digest& command) {
    job_ = command;
    phase_ = kBegin;
    rest_ = 0;
    const bool empty = command.messages == 0 || (command.blocks == 0 && !command.resumes) ||
                       (command.output_words == 0 && !command.saves);
    const bool shares_state = (command.resumes || command.saves) && command.messages != 1;
    if (empty || shares_state || command.rate < kLeastRate || command.rate > kMostRate) {
      fault_ = platform::Fault::kBadCommand;
    }
  }

  void issue() {
    Order& order = orders_[0];
    order = {Bit(false), {}, {}, {}, lane_};
    read_.enable = false;
    if (rest_ != 0) {
      rest_ -= 1;
    } else if (phase_ == kBegin) {
      begin_message();
      outputs_left_ = job_.output_words;
      if (job_.resumes) phase_ = kLoad;
    } else if (phase_ == kLoad) {
      load(order);
    } else if (phase_ == kAbsorb) {
      absorb(order);
    } else if (phase_ == kSqueeze) {
      squeeze(order);
    } else if (phase_ == kSave) {
      order = {Bit(true), {}, {}, LaneCount(keccak::kLanes), {}};
      phase_ = kDrain;
    } else if (unwritten_ == 0 && !write_.enable) {
      phase_ = kIdle;
      done_ = true;
    }
    if (order.permutes) rest_ = kRounds;
  }

  void begin_message() {
    blocks_left_ = job_.blocks;
    words_left_ = job_.output_words;
    job_.messages -= 1;
    phase_ = kAbsorb;
  }

  void load(Order& order) {
    const bool last = lane_ == keccak::kLanes - 1;
    order.valid = true;
    read_ = {Bit(true), scratchpad::WordAddress(job_.state + lane_)};
    lane_ = last ? 0 : lane_ + 1;
    if (last) phase_ = blocks_left_ != 0 ? kAbsorb : after_absorbing();
  }

  void absorb(Order& order) {
    order.valid = true;
    order.permutes = LaneCount(lane_ + 1) == job_.rate;
    read_ = {Bit(true), job_.source};
    job_.source += 1;
    lane_ = order.permutes ? 0 : lane_ + 1;
    if (order.permutes && blocks_left_ == 1) phase_ = after_absorbing();
    blocks_left_ -= order.permutes;
  }

  unsigned after_absorbing() const { return words_left_ != 0 ? kSqueeze : kSave; }

  void squeeze(Order& order) {
    const bool last = words_left_ <= job_.rate, ends = last && !job_.saves;
    order = {Bit(true), Bit(ends), Bit(!ends), LaneCount(last ? +words_left_ : +job_.rate), {}};
    words_left_ -= job_.rate;
    if (!last) return;
    phase_ = job_.saves ? kSave : kDrain;
    if (job_.messages != 0) begin_message();
  }

  void advance(Word fetched) {
    const Order& due = orders_.back();
    const Word word(due.squeezes == 0 ? +fetched : 0);
    step_ = {due.valid, {due.squeezes, due.lane, word, due.clears, due.permutes}};
    for (int age = scratchpad::kReadLatency; age > 0; --age) orders_[age] = orders_[age - 1];
  }

  // When the output is complete, what follows is the state.
  void store(const Stream<Word>& word) {
    const bool is_state = job_.saves && outputs_left_ == 0;
    const bool valid = word.valid && unwritten_ != 0;
    write_ = {Bit(valid), is_state ? job_.state : job_.destination, word.data};
    job_.state += valid && is_state;
    job_.destination += valid;
    outputs_left_ -= valid && !is_state;
    unwritten_ = unwritten_ + orders_[0].squeezes - valid;
  }

  Digest job_;
  Bits<3> phase_;
  Bits<5> rest_;
  LaneCount lane_;
  Bits<16> blocks_left_, words_left_, outputs_left_;
  Bits<7> unwritten_;  // words that were asked of the core
  std::array<Order, 1 + scratchpad::kReadLatency> orders_;
  scratchpad::WordRead read_;
  scratchpad::WordWrite write_;
  Stream<Step> step_;
  Bit done_;
  FaultCode fault_;
};

}  // namespace ckks
}  // namespace fulgurite
