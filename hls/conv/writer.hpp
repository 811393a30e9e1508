// Writes results to the scratchpad, counts those that were clipped, and ends the command.
#pragma once

#include "drain.hpp"

namespace fulgurite {
namespace conv {

template <class Config>
class Writer {
  static constexpr std::size_t kScalers = std::size_t{kLanes} * Config::kDrains;

 public:
  struct In {
    Dispatch command;
    TileStore store;
    std::array<Bits<16>, kScalers> results;
    std::array<Bits<2>, kScalers> clipped;
    Line pooled;
    FULGURITE_PINS(command, store, results, clipped, pooled)
  };
  struct Out {
    scratchpad::LineWrite write;
    Bit done;
    FaultCode fault;
    FULGURITE_PINS(write, done, fault)
  };

  Out outputs() const { return out_; }

  void tick(const In& in) {
    const Store& store = in.store.store;
    if (owes_tally_) {
      const Bits<64> count(clipped_);
      out_.write = {
          Bits<2>(1U << tally_ % 2), scratchpad::LineAddress(tally_ / 2), {{count, count}}};
    } else {
      const unsigned words = !store.enable ? 0 : store.both ? 3 : 1U << store.address % 2;
      out_.write = {Bits<2>(words), scratchpad::LineAddress(store.address / 2), line_of(in)};
    }
    out_.done = owes_tally_ || (store.ends && tally_ == 0);
    owes_tally_ = store.ends && tally_ != 0;
    count(in);
    if (starts_job(in.command)) {
      pools_ = in.command.is(Pool::kOpcode);
      tally_ = pools_ ? 0 : +Convolve::decode(in.command.words).tally;
      clipped_ = 0;
    }
  }

 private:
  void count(const In& in) {
    if (tally_ == 0 && just_clipped_ != 0) out_.fault = platform::Fault::kClipped;
    clipped_ += just_clipped_;
    just_clipped_ = 0;
    for (const Bits<2>& lane : in.clipped) just_clipped_ += lane;
  }

  Line line_of(const In& in) const {
    if (pools_) return in.pooled;
    Line line;
    const std::array<bool, 2> from_second{in.store.tiles == 2, in.store.tiles.bit(1)};
    for (int i = 0; i < Line::kWords; ++i) {
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        const std::uint64_t result =
            from_second[i] ? +in.results[kScalers - kLanes + lane] : +in.results[lane];
        line.word[i] = line.word[i] | result << (16 * lane);
      }
    }
    return line;
  }

  Bit pools_, owes_tally_;
  Bits<8> tally_;
  Bits<5> just_clipped_;
  Bits<24> clipped_;
  Out out_;
};

}  // namespace conv
}  // namespace fulgurite
