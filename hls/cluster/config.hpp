// Up to four RISC-V cores that share the scratchpad with the engines, after Fulmine's cluster.
//
//   Cpu x 4 --+--> Hub --+--> riscv::Bus -> local memory, the platform's registers, DDR
//             |     ^    +--> EventUnit: barriers, locks, sleep, and which caches are stale
//             |     |    '--> SharedQueue: commands, for the platform's queue
//             '--> SharedScratchpad -> banks
//
// Rate: one access to the scratchpad a clock, and one to local memory or the event unit.
// Latency: the scratchpad answers a load after 3 clocks, unless an engine or the DMA has its bank.
#pragma once

#include "ports.hpp"

namespace fulgurite {
namespace cluster {

template <int Cores, unsigned MemoryBytes, unsigned ScratchpadBytes, int Banks>
struct Config {
  static_assert(Cores >= 1 && Cores <= kMostCores, "a core's number has two bits");

  static constexpr int kCores = Cores;
  static constexpr int kBanks = Banks;
  static constexpr unsigned kMemoryBytes = MemoryBytes;

  static bool is_local(std::uint32_t address) {
    return address / MemoryBytes == riscv::Region::kMemory / MemoryBytes;
  }
  static bool is_scratchpad(std::uint32_t address) {
    return address / ScratchpadBytes == Region::kScratchpad / ScratchpadBytes;
  }
};

}  // namespace cluster
}  // namespace fulgurite
