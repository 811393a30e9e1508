// Writes the rows of one image after another into a ring, as far as the Walker has freed it.
#pragma once

#include "../../conv/countdown.hpp"
#include "../ports.hpp"
#include "../queues.hpp"
#include "config.hpp"

namespace fulgurite {
namespace ip {
namespace conv2d {

template <class Config>
class Rows {
 public:
  struct In {
    typename Config::RingAddress row_words;
    Stream<Beat<64>> beats;
    Bit freed, verdicts_ready;
    FULGURITE_PINS(row_words, beats, freed, verdicts_ready)
  };
  struct Out {
    Bit beats_ready;
    RamWrite<64, Config::kRingDepth> write;
    Bit arrived;  // a whole row
    Stream<Bit> verdicts;
    FULGURITE_PINS(beats_ready, write, arrived, verdicts)
  };

  Out outputs() const { return {Bit(ready()), write_, arrived_, verdicts_.head()}; }

  void tick(const In& in) {
    const Beat<64>& beat = in.beats.data;
    const bool taken = in.beats.valid && ready();
    arrived_ = taken && left_.last();
    ring_.tick(arrived_, in.freed);
    verdicts_.tick({Bit(taken && beat.last), beat.bad}, in.verdicts_ready);

    write_.address += write_.strobes.bit(0);
    write_.strobes = taken ? 0xff : 0;
    write_.data = beat.data;

    if (taken) left_.step(in.row_words);
    if (!begun_) left_.start(in.row_words);
    begun_ = true;
  }

 private:
  bool ready() const { return ring_.available() && !verdicts_.full(); }

  Credit<Config::kRingRows> ring_;
  Fifo<Bit, 8> verdicts_;
  RamWrite<64, Config::kRingDepth> write_;
  conv::Countdown<bits_for(Config::kRingDepth - 1)> left_;  // of the row
  Bit begun_, arrived_;
};

}  // namespace conv2d
}  // namespace ip
}  // namespace fulgurite
