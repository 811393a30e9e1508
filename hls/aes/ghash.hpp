// GHASH (SP 800-38D, section 6.4), a block a clock, with no gap between messages.
//
// Each block makes `sum = sum * H ^ block`. That is a product behind the standard, so that no gate
// stands before the multiplier. One more block after the lengths therefore finishes a message:
// E(J0) leaves the tag in `sum`, and E(J0) ^ tag leaves zero if that tag is right.
// `ready` falls in the clock after a new H, for 15 clocks. A reset wipes H.
#pragma once

#include "../common/pins.hpp"
#include "../common/select.hpp"
#include "ghash_datapath.hpp"

namespace fulgurite {
namespace aes {

class Ghash {
 public:
  struct In {
    Stream<Block> key;    // H
    Stream<Block> block;  // only while `ready`
    Bit first;            // of its message: the old sum is dropped
    FULGURITE_PINS(key, block, first)
  };
  struct Out {
    Bit ready;
    Block sum;
    FULGURITE_PINS(ready, sum)
  };

  Out outputs() const { return {Bit(!loading_), sum_}; }

  void tick(const In& in) {
    if (in.block.valid) {
      sum_ = choose(in.first, Block{}, ghash::multiply(sum_, matrix_)) ^ in.block.data;
    }
    if (loading_) load_diagonal();
    if (in.key.valid) {
      remainder_ = big_endian(in.key.data);
      loading_ = true;
      loaded_ = 0;
    }
  }

 private:
  // The matrix shifts in, so one set of gates makes the sums for every diagonal.
  void load_diagonal() {
    for (int i = 0; i + 1 < ghash::kDiagonals; ++i) matrix_[i] = matrix_[i + 1];
    matrix_.back() = ghash::tile_terms(remainder_.field<0, 2 * ghash::kTileBits - 1>());
    remainder_ = ghash::next_remainder(remainder_);
    loading_ = loaded_ != ghash::kDiagonals - 1;
    loaded_ += 1;
  }

  Block sum_;
  ghash::Matrix matrix_;
  Block remainder_;
  Bit loading_;
  Bits<bits_for(ghash::kDiagonals)> loaded_;
};

}  // namespace aes
}  // namespace fulgurite
