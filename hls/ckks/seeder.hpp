// The core's steps for an endless stream from a seed. It starts when it leaves reset.
//
//   noise:    SHAKE128(seed, label)
//   uniform:  a page of SHAKE256(seed, label, 28 zero bytes, counter) for each counter from `page`
#pragma once

#include <array>
#include <cstdint>

#include "../common/select.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace ckks {

class Seeder {
 public:
  struct In {
    Wide<256> seed;
    Bits<32> label;
    Bit uniform;
    Page page;
    Bit step_ready;
    FULGURITE_PINS(seed, label, uniform, page, step_ready)
  };
  struct Out {
    Stream<Step> step;
    FULGURITE_PINS(step)
  };

  Out outputs() const { return {step_}; }

  void tick(const In& in) {
    if (step_.valid && !in.step_ready) return;
    if (!step_.valid) counter_ = in.page;
    const bool absorbs = count_ < kAbsorbingSteps, ends_page = count_ == kLastStep;
    step_ = {Bit(true), choose(absorbs, absorbing(in), squeezing(in.uniform, ends_page))};
    count_ = ends_page ? 0 : count_ + (absorbs || in.uniform);
    counter_ += ends_page;
  }

 private:
  static constexpr unsigned kRate128 = 21, kRate256 = 17;
  static constexpr unsigned kAbsorbingSteps = 8;
  static constexpr unsigned kLastStep = kAbsorbingSteps + kPageWords / kRate256;
  static constexpr std::uint64_t kSuffix = 0x1f, kLastBit = 1ULL << 63;

  static Step into(unsigned lane, std::uint64_t word, bool permutes = false) {
    return {{}, LaneCount(lane), Word(word), {}, Bit(permutes)};
  }

  Step absorbing(const In& in) const {
    const std::array<Step, kAbsorbingSteps> steps{
        into(0, in.seed.word[0]),
        into(1, in.seed.word[1]),
        into(2, in.seed.word[2]),
        into(3, in.seed.word[3]),
        into(4, in.label | (in.uniform ? 0 : kSuffix << 32)),
        into(8, in.uniform ? +counter_ : 0),
        into(9, in.uniform ? kSuffix : 0),
        into((in.uniform ? kRate256 : kRate128) - 1, kLastBit, true)};
    return pick(steps, count_);
  }

  static Step squeezing(bool uniform, bool ends_page) {
    const unsigned rate = uniform ? kRate256 : kRate128;
    const LaneCount words(ends_page ? kPageWords % kRate256 : rate);
    return {words, {}, {}, Bit(ends_page), Bit(!ends_page)};
  }

  Stream<Step> step_;
  Bits<bits_for(kLastStep)> count_;
  Page counter_;
};

}  // namespace ckks
}  // namespace fulgurite
