// Packs a code of up to 64 bits a clock into words of the scratchpad, and writes each full one.
#pragma once

#include "ports.hpp"

namespace fulgurite {
namespace deflate {

using ByteAddress = Bits<scratchpad::kWindowBits>;

class Packer {
 public:
  const scratchpad::WordWrite& write() const { return write_; }
  bool idle() const { return !fills_ && !write_.enable; }
  unsigned position() const { return position_; }  // the address of the next bit

  // A `seek` comes with no code. It drops the unfinished word, and starts another with zeros.
  void tick(const Code<64>& code, const Stream<ByteAddress>& seek) {
    write_ = {fills_, address_, Bits<64>(unfinished_ | low_)};
    unfinished_ = drops_ ? 0 : fills_ ? +high_ : +write_.data;

    const unsigned used = position_ % 64;
    low_ = code.bits << used;
    high_ = code.bits >> 1 >> (63 - used);
    fills_ = used + code.count >= 64;
    drops_ = seek.valid;
    address_ = position_ / 64;
    position_ = seek.valid ? 8 * seek.data : position_ + code.count;
  }

 private:
  Bits<scratchpad::kWindowBits + 3> position_;
  Bits<64> low_, high_;  // the code's share of this word, and of the next
  Bit fills_, drops_;
  scratchpad::WordAddress address_;
  Bits<64> unfinished_;
  scratchpad::WordWrite write_;
};

}  // namespace deflate
}  // namespace fulgurite
