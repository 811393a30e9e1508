// The core's console and timer.
#pragma once

#include "ports.hpp"

namespace fulgurite {
namespace riscv {

// A queue of bytes in a Ram, which shows the oldest two clocks after a push or a pop.
class ConsoleQueue {
 public:
  static constexpr int kDepth = 512;

  Bits<12> level() const { return Bits<12>(write_at_ - read_at_); }
  bool full() const { return full_; }
  Bits<8> oldest(Pair ram_data) const { return Bits<8>(ram_data >> (8 * (read_at_ % 8))); }

  RamRead<kDepth> ram_read() const { return {Bit(true), Bits<9>(read_at_ / 8)}; }
  RamWrite<64, kDepth> ram_write(bool push, unsigned byte) const {
    RamWrite<64, kDepth> write;
    write.strobes = unsigned{push} << (write_at_ % 8);
    write.address = write_at_ / 8;
    // Bit by bit, because HLS would make a multiplier of eight shifted bytes.
    Pair& data = write.data.word[0];
    for (int bit = 0; bit < 8; ++bit)
      data = data | (byte >> bit & 1U ? aes::each_byte(1U << bit) : 0);
    return write;
  }

  void tick(bool push, bool pop) {
    full_ = level() / 16 == 0xff;  // early, since the core learns of it late
    read_at_ += pop && read_at_ != write_at_;
    write_at_ += push;
  }

 private:
  Bits<12> write_at_, read_at_;
  Bit full_;
};

// The bytes that the host sends. They interrupt on the timer's pin, because that is the one which
// the coprocessor holds back within a call.
class Receiver {
 public:
  const ConsoleQueue& queue() const { return queue_; }
  Bit ringing() const { return ringing_; }

  // An empty queue shows nothing of what its Ram still holds.
  std::uint32_t oldest(Pair ram_data) const {
    return waiting_ ? Console{queue_.oldest(ram_data), Bit(true)}.encode() : 0;
  }

  void tick(bool push, bool pop, bool set, std::uint32_t setting) {
    ringing_ = interrupts_ && waiting_;
    waiting_ = queue_.level() != 0;
    if (set) interrupts_ = ConsoleInput::decode(setting).interrupts;
    queue_.tick(push, pop);
  }

 private:
  ConsoleQueue queue_;
  Bit waiting_, interrupts_, ringing_;
};

// Counts down, then interrupts until it is set again.
class Alarm {
 public:
  Bit ringing() const { return ringing_; }

  void tick(bool set, std::uint32_t clocks) {
    ringing_ = !set && (ringing_ || left_ == 1);
    left_ = set ? clocks : left_ - (left_ != 0);
  }

 private:
  Word left_;
  Bit ringing_;
};

}  // namespace riscv
}  // namespace fulgurite
