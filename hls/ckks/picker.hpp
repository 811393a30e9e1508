// Takes one prime's words from SEAL's generator, as its sample_poly_uniform does.
//
// A word that would bias its residue is replaced by a spare one, from behind the last prime's. The
// picker then restarts the generator twice, at the spare word's page and back at its own. That
// costs up to 1,600 clocks, for under one word in a million with the primes that SEAL picks.
#pragma once

#include <cstdint>

#include "layout.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace ckks {

class Picker {
 public:
  // The generator is reset a clock after this falls, and starts at `page()`.
  bool wants_words() const { return running_ && !seeks_; }
  bool running() const { return running_; }
  Page page() const { return page_; }
  const Stream<Word>& picked() const { return picked_; }

  void tick(const Stream<Word>& word, bool moves) {
    const bool stale = seeks_ || sought_;
    sought_ = seeks_;
    seeks_ = false;
    if (moves) {
      judge();
      if (running_) word_ = word;
      rejected_ = running_ && word.data >= (limit_ | kLimitTop);
    }
    if (stale || seeks_ || !running_) word_.valid = false;
  }

  void start(const Expand& command) {
    running_ = true;
    replacing_ = false;
    limit_ = command.limit;
    following_ = command.first + 1;
    more_ = ~(~0U << command.log_degree);
    if (command.spare != 0) spare_ = command.spare;
    seek(command.first);
  }

  void stop() { running_ = word_.valid = picked_.valid = Bit(false); }

 private:
  static constexpr std::uint64_t kLimitTop = ~low_mask(61);

  void judge() {
    picked_ = {Bit(word_.valid && skips_ == 0 && !rejected_), word_.data};
    if (!word_.valid) return;
    if (skips_ != 0) {
      skips_ -= 1;
    } else if (rejected_) {
      seek(spare_);
      spare_ += 1;
      replacing_ = true;
    } else {
      if (replacing_) seek(following_);
      replacing_ = false;
      following_ += 1;
      running_ = more_ != 0;
      more_ -= 1;
    }
  }

  void seek(WordIndex index) {
    seeks_ = true;
    page_ = index / kPageWords;
    skips_ = index % kPageWords;
  }

  Bit running_, replacing_, seeks_, sought_, rejected_;
  decltype(Expand::limit) limit_;
  WordIndex following_, spare_;
  Bits<15> more_;
  Page page_;
  Bits<bits_for(kPageWords - 1)> skips_;
  Stream<Word> word_, picked_;
};

}  // namespace ckks
}  // namespace fulgurite
