// A job's way from and to local memory, a pair a clock, at the address of any word.
#pragma once

#include <array>

#include "../common/select.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace riscv {

class Fetcher {
 public:
  bool idle() const { return pairs_left_ == 0 && !asked_[0].valid && !asked_[1].valid; }
  bool all_used() const { return unused_ == 0; }

  // Pairs cannot be refused. So it asks for a block at a time, unless the taker `never_waits`.
  Stream<PairAddress> read(bool never_waits) const {
    const bool room = never_waits || !unused_.bit(1);
    return {Bit(pairs_left_ != 0 && !stores_ahead_ && room), address_};
  }

  Stream<Pair> arrival(Pair data) const {
    return {Bit(asked_[1].valid && asked_[1].data), choose(odd_, pair_of(spare_, data), data)};
  }

  void tick(bool granted, bool block_used, Pair data, bool core_stores) {
    const bool completes_pair = granted && !priming_;
    if (asked_[1].valid) spare_ = data >> 32;
    asked_[1] = asked_[0];
    asked_[0] = {Bit(granted), Bit(!priming_)};
    address_ += granted;
    pairs_left_ -= completes_pair;
    unused_ = unused_ + completes_pair - 2 * block_used;
    priming_ = priming_ && !granted;
    stores_ahead_ = stores_ahead_ && core_stores;
  }

  // The core's earlier stores may still be in its write buffer, and must land first.
  void start(std::uint32_t address, std::uint32_t bytes, bool core_stores) {
    address_ = address / 8;
    odd_ = priming_ = Bit(address / 4);
    pairs_left_ = bytes / 8;
    unused_ = 0;
    asked_ = {};
    stores_ahead_ = core_stores;
  }

 private:
  PairAddress address_;
  Bits<13> pairs_left_;
  Bits<2> unused_;
  Bit odd_, priming_, stores_ahead_;
  std::array<Stream<Bit>, 2> asked_;  // reads on their way, and whether each completes a pair
  Word spare_;
};

// Holds a finished block, which leaves by the word for `get`, or by the pair for memory.
class Results {
 public:
  bool full() const { return full_; }
  bool storing() const { return storing_; }
  bool has_room() const { return !full_ || (storing_ && next_.bit(1)); }
  bool idle() const { return !full_ && !has_spare_; }
  bool at_high_word() const { return next_.bit(0); }
  Pair pair() const { return pick(block_.word, next_ / 2); }

  MemoryWrite write() const {
    const bool sends = storing_ && full_;
    const unsigned strobes = (sends ? 0xf0U : 0U) | ((odd_ ? +has_spare_ : sends) ? 0x0fU : 0U);
    return {Bits<8>(strobes), address_, choose(odd_, pair_of(spare_, pair()), pair())};
  }

  void tick(bool got, bool arrives, const Block& block) {
    const bool sends = storing_ && full_;
    const bool leaves = sends ? next_.bit(1) : got && next_ == 3;
    spare_ = pair() >> 32;
    has_spare_ = sends && odd_;
    address_ += sends;
    next_ += sends ? 2 : got;
    full_ = arrives || (full_ && !leaves);
    if (arrives) block_ = block;
  }

  void store_at(std::uint32_t address) {
    storing_ = true;
    address_ = address / 8;
    odd_ = address / 4;
  }

  void clear() {
    full_ = storing_ = Bit(false);
    next_ = 0;
  }

 private:
  Block block_;
  Bits<2> next_;  // word
  Bit full_, storing_, odd_, has_spare_;
  PairAddress address_;
  Word spare_;
};

}  // namespace riscv
}  // namespace fulgurite
