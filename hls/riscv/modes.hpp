// XTS and CTR: one block that is added ahead of the cipher, and one that is added behind it.
//
//           ahead                           behind
//   XTS     the mask of the next block in   the mask of the next block out
//   CTR     the counter, with no text       the text of the next block out
//   else    zero                            zero
//
// So any number of blocks can be in the ring. Counters do not wait for their text, and only their
// last four bytes count, as in GCM. No instruction reads either block.
#pragma once

#include "../aes/gcm_datapath.hpp"
#include "../common/select.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace riscv {

class Modes {
 public:
  // What happens in a clock.
  struct Events {
    bool seeded, fetched, block_leaves;
    unsigned waiting;  // pairs of the block that is to enter the ring
    Pair last_pair;    // what was seeded or fetched a clock ago
  };

  bool counting() const { return counting_; }
  bool lacks_text() const { return counting_ && !text_pairs_.bit(1); }
  Block leaving(const Block& block) const { return block ^ behind_; }

  Stream<Pair> entering(const Stream<Pair>& text, unsigned waiting) const {
    const Pair ahead = pick(ahead_.word, waiting);
    if (counting_) return {Bit(started_ && waiting < 2), ahead};
    return {text.valid, Pair(text.data ^ ahead)};
  }

  void tick(const Events& now) {
    if (now.waiting == 1 && (counting_ || now.fetched)) {
      ahead_ = choose(counting_, next_counter(ahead_), aes::times_alpha(ahead_));
    }
    if (now.block_leaves) behind_ = aes::times_alpha(behind_);
    if (takes_seed_) ahead_ = aes::make_block(ahead_.word[1], now.last_pair);
    if (takes_seed_ || takes_text_) behind_ = aes::make_block(behind_.word[1], now.last_pair);
    if (zeroing_) ahead_ = behind_ = Block{};

    text_pairs_ = now.block_leaves ? 0 : text_pairs_ + takes_text_;
    takes_seed_ = now.seeded;
    takes_text_ = now.fetched && counting_;
    started_ = true;
    zeroing_ = false;
  }

  // The first counter waits a clock, for the round key of the new direction.
  void open(bool from_seed, bool counts) {
    zeroing_ = !from_seed;
    counting_ = from_seed && counts;
    started_ = takes_text_ = Bit(false);
    text_pairs_ = 0;
  }

 private:
  static Block next_counter(const Block& counter) {
    return aes::with_count(counter, aes::count_of(counter) + 1);
  }

  Block ahead_, behind_;
  Bits<2> text_pairs_;
  Bit counting_, started_, zeroing_, takes_seed_, takes_text_;
};

}  // namespace riscv
}  // namespace fulgurite
