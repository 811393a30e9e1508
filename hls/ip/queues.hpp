// What lets a pipeline that never stalls end in a stream that may.
#pragma once

#include <array>

#include "../common/pins.hpp"
#include "../common/select.hpp"

namespace fulgurite {
namespace ip {

// The room left in a queue: an item takes its place as it enters the pipeline before the queue.
template <unsigned Places>
class Credit {
 public:
  bool available() const { return !exhausted_; }

  void tick(bool take, bool give_back) {
    if (take == give_back) return;
    exhausted_ = take && taken_ == Places - 1;
    taken_ += take ? 1U : ~0U;
  }

 private:
  Bits<bits_for(Places)> taken_;
  Bit exhausted_;
};

// A short queue in registers. Its owner never pushes while it is full; see RamQueue for a long one.
template <class T, unsigned Depth>
class Fifo {
  static_assert(is_power_of_two(Depth) && Depth >= 2, "its places are counted in binary");

 public:
  unsigned size() const { return Bits<bits_for(Depth)>(write_at_ - read_at_); }
  bool full() const { return (write_at_ ^ read_at_) == Depth; }
  Stream<T> head() const { return {Bit(write_at_ != read_at_), pick(items_, read_at_ % Depth)}; }

  void tick(const Stream<T>& push, bool pop) {
    read_at_ += pop && write_at_ != read_at_;
    if (push.valid) put(items_, write_at_ % Depth, push.data);
    write_at_ += push.valid;
  }

 private:
  std::array<T, Depth> items_;
  Bits<bits_for(Depth)> write_at_, read_at_;
};

}  // namespace ip
}  // namespace fulgurite
