// The scratchpad as an engine sees it: 64-bit words, interleaved over eight banks or more.
//
// An engine's accesses never stall. The DMA takes the banks that the engine leaves free.
#pragma once

#include <array>

#include "../common/pins.hpp"

namespace fulgurite {
namespace scratchpad {

constexpr int kBanks = 8;  // at least; they make a row

// The DMA sees local memory as 2 MiB: the scratchpad from 0, an engine's own RAM from 1 MiB.
constexpr int kWindowBits = 20;
using WordAddress = Bits<kWindowBits - 3>;
using LineAddress = Bits<kWindowBits - 4>;  // of two words, the even one first

// Reads that share a clock must fall in different banks, or on the same word.
struct WordRead {
  Bit enable;
  WordAddress address;
  FULGURITE_PINS(enable, address)
};

// A port shows its line until the next answer.
// With 32 banks, port i and port i + ceil(ports / 2) share multiplexers. Their lines must be the
// same, or differ in their two lowest bits.
struct LineRead {
  Bit enable;
  LineAddress address;
  FULGURITE_PINS(enable, address)
};

// The answer is on the engine's input pins this many clocks after a read was on its output pins.
constexpr int kReadLatency = 3;
constexpr int kLineReadLatency = 4;

// A read that starts one clock or more after a write sees it.
struct WordWrite {
  Bit enable;
  WordAddress address;
  Bits<64> data;
  FULGURITE_PINS(enable, address, data)
};

struct LineWrite {
  Bits<2> words;  // to write
  LineAddress address;
  Wide<128> data;
  FULGURITE_PINS(words, address, data)
};

// The DMA's writes to an engine's own RAM, whose rows are 64 bytes like the scratchpad's.
struct PrivateWrite {
  std::array<Bits<8>, kBanks> strobes;  // for each word of the row; all set while wiping
  Bits<kWindowBits - 6> row;
  Wide<128> data;  // word i of the row takes data.word[i % 2]
  FULGURITE_PINS(strobes, row, data)
};

}  // namespace scratchpad
}  // namespace fulgurite
