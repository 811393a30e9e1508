// Ends a pipeline that never stalls: queues its results, and marks each packet good or bad.
//
// The core claims a place for a result as it starts on it, and stops starting when `room` falls.
// A packet's last result waits for the verdict on its input, which may end later.
#pragma once

#include "../common/ram_queue.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace ip {

template <int Width>
struct Result {
  Bit valid;
  Wide<Width> data;
  Bit last;
  FULGURITE_PINS(valid, data, last)
};

// `Slack` is more than the claims that can follow the fall of `room`.
template <int Width, int Depth, int Slack>
class Outlet {
  static constexpr int kStored = Width + 64;  // TLAST has a word to itself, which synthesis trims
  static constexpr int kWords = Wide<Width>::kWords;

 public:
  struct In {
    Bit claims;
    Result<Width> result;
    Stream<Bit> verdicts;  // 1 is bad
    Bit beats_ready;
    Wide<kStored> stored;
    FULGURITE_PINS(claims, result, verdicts, beats_ready, stored)
  };
  struct Out {
    Bit room, verdicts_ready;
    Stream<Beat<Width>> beats;
    RamRead<Depth> read;
    RamWrite<kStored, Depth> write;
    FULGURITE_PINS(room, verdicts_ready, beats, read, write)
  };

  Out outputs() const {
    return {room_, Bit(!verdict_.valid), head(), queue_.ram_read(), queue_.ram_write()};
  }

  void tick(const In& in) {
    const Stream<Beat<Width>> beat = head();
    const bool sent = beat.valid && in.beats_ready;
    room_ = claimed_ < Depth - Slack;
    claimed_ += unsigned{in.claims} - unsigned{sent};
    if (!verdict_.valid) verdict_ = in.verdicts;
    if (sent && beat.data.last) verdict_.valid = false;

    Stream<Wide<kStored>> pushed{in.result.valid, {}};
    for (int i = 0; i < kWords; ++i) pushed.data.word[i] = in.result.data.word[i];
    pushed.data.word[kWords] = std::uint64_t{in.result.last};
    queue_.tick(pushed, sent, in.stored);
  }

 private:
  Stream<Beat<Width>> head() const {
    const Stream<Wide<kStored>>& head = queue_.head();
    const Bit last = head.data.template field<Width, 1>();
    return {Bit(head.valid && (!last || verdict_.valid)),
            {head.data.template slice<0, Width>(), Bits<Width / 8>(Beat<Width>::kFull), last,
             verdict_.data}};
  }

  RamQueue<kStored, Depth> queue_;
  Stream<Bit> verdict_;
  Bits<bits_for(Depth - 1)> claimed_;
  Bit room_;
};

}  // namespace ip
}  // namespace fulgurite
