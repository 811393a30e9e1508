#pragma once

#include "../dma/ports.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace scratchpad {

constexpr unsigned kRowBytes = 8 * kBanks;
constexpr unsigned kLinesInRow = kRowBytes / dma::kLineBytes;

template <unsigned Bytes, int Banks, int WordReads, int LineReads, unsigned PrivateBytes>
struct Config {
  static_assert(is_power_of_two(Bytes) && Bytes >= 1024 && Bytes <= 1U << kWindowBits,
                "the scratchpad is a power of two from 1 KiB to 1 MiB");
  static_assert(is_power_of_two(Banks) && Banks >= kBanks, "banks make whole rows");
  static_assert(WordReads >= 1 && LineReads >= 1,
                "the netlist ties off a port that no engine takes");
  static_assert(PrivateBytes % 256 == 0 && PrivateBytes <= 1U << kWindowBits,
                "an engine's own RAM is whole bursts, and at most 1 MiB");

  static constexpr int kAllBanks = Banks;
  static constexpr int kBankWords = Bytes / 8 / Banks;
  static constexpr int kWordReads = WordReads;
  static constexpr int kLineReads = LineReads;
  static constexpr int kRows = Bytes / kRowBytes;
  static constexpr unsigned kPrivateRows = PrivateBytes / kRowBytes;
  // NOLINTNEXTLINE(bugprone-branch-clone): the two sizes may be equal
  static constexpr unsigned kWipeRows = (Bytes > PrivateBytes ? Bytes : PrivateBytes) / kRowBytes;

  // A burst never leaves its aligned group, so its first line decides for all of it.
  static bool is_shared(unsigned line) { return line < Bytes / dma::kLineBytes; }
  static bool is_private(unsigned line) {
    return line - (1U << kWindowBits) / dma::kLineBytes < PrivateBytes / dma::kLineBytes;
  }
};

}  // namespace scratchpad
}  // namespace fulgurite
