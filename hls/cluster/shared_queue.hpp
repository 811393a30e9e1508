// The platform's queue, which also takes commands from the cores, through a Ram.
//
// Those run as a list that grows while it runs. It ends when it runs dry, and the next command has
// the hub ring the doorbell again. A list from DDR takes the same clocks as without a cluster.
#pragma once

#include "../platform/queue.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace cluster {

template <class Queue>
class SharedQueue {
  static constexpr int kDepth = 512;
  static constexpr unsigned kLines = kCommandBytes / dma::kLineBytes, kWords = kCommandBytes / 4;
  using Place = Bits<bits_for(kDepth / kLines - 1)>;

 public:
  struct In {
    typename Queue::In lists;
    Bit clear, reset, wiping, ringing;
    Access access;
    Line ram_data;
    FULGURITE_PINS(lists, clear, reset, wiping, ringing, access, ram_data)
  };
  struct Out {
    typename Queue::Out lists;
    platform::Progress progress;  // where a timeline looks for it
    QueueStatus status;
    RamRead<kDepth> ram_read;
    RamWrite<128, kDepth> ram_write;
    FULGURITE_PINS(lists, progress, status, ram_read, ram_write)
  };

  Out outputs() const {
    Out out{queue_.outputs(), queue_.outputs().progress, status_, read_, write_};
    if (status_.running) out.lists.fetch.valid = false;
    return out;
  }

  void tick(const In& in) {
    const bool stopped = in.reset || in.wiping;
    const bool fetches = status_.running && !in.clear && !stopped && queue_.outputs().fetch.valid;
    queue_.tick(fed(in));
    if (in.clear) queue_ = {};

    report(in);
    feed(fetches);
    store(in.access);
    if (stopped) {
      written_ = 0;
      next_ = 0;
    }
    stopped_ = stopped;
  }

 private:
  // The list seems one command longer than the queue has come, for as long as there is one.
  typename Queue::In fed(const In& in) const {
    typename Queue::In fed = in.lists;
    if (status_.running) {
      fed.list.count = queue_.outputs().progress.dispatched ^ status_.pending;
      fed.fetch_ready = true;
      fed.fetched = {arriving_, in.ram_data};
    }
    return fed;
  }

  void report(const In& in) {
    status_.pending = written_ / kWords != next_;
    status_.full = Place(written_ / kWords + 1) == next_;
    status_.failed = status_.running && in.lists.halt;
    unsigned ended = 0;
    for (int unit = 0; unit < kUnits; ++unit) ended |= in.lists.done[unit] << unit;
    status_.ended = status_.running ? ended : 0;

    // A program's end may cut a doorbell short. By the end of the wipe that is certain.
    const bool over = in.clear && (started_ || (in.reset && stopped_));
    started_ = status_.running && !in.clear;
    status_.running = in.ringing || (status_.running && !over);
  }

  void feed(bool fetches) {
    arriving_ = read_.enable;
    read_.enable = fetches || (read_.enable && read_.address % kLines != kLines - 1);
    read_.address = fetches ? next_ * kLines : read_.address + 1;
    next_ += fetches;
  }

  void store(const Access& access) {
    const bool stores = access.writes<Command>();
    write_.strobes = stores ? 0xfU << (4 * (written_ % 4)) : 0;
    write_.address = written_ / 4;
    for (auto& pair : write_.data.word) pair = riscv::pair_of(access.value, access.value);
    written_ += stores;
  }

  Queue queue_;
  QueueStatus status_;
  Bit started_, stopped_, arriving_;
  Bits<bits_for(4 * kDepth - 1)> written_;  // in words
  Place next_;
  RamRead<kDepth> read_;
  RamWrite<128, kDepth> write_;
};

}  // namespace cluster
}  // namespace fulgurite
