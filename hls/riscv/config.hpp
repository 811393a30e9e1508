// A soft RISC-V with AES and Keccak coprocessors, which can also run the overlay's command lists.
//
//   AXI4-Lite -> Supervisor -> the platform's registers        local memory (a Ram)
//                    ^                                            ^
//                    '------------------ Bus ---------------------'
//   AXI4 <- SharedMaster <---------------' ^ ^-- mapped, addresses --v
//                                         Cpu ---- instructions --> Coprocessor -> KeySchedule
//                                                                     |    '-----> Sponge
//                                                                     '-> Round -> ... -> Round
//
// The Cpu is VexRiscv, third-party Verilog. The three couplings drive the same units.
// Rate: a block every rounds / stages clocks, or every 2 unrolled; a permutation in 24 clocks.
// Latency: rounds + 6 clocks from `fetch` to the first word of the result.
#pragma once

#include "../aes/ports.hpp"

namespace fulgurite {
namespace riscv {

constexpr unsigned kMapped = 1, kRegisters = 2, kAddresses = 4;

// `LongestKey` is an aes::KeySize, and `Couplings` a sum of the above.
template <int Stages, unsigned LongestKey, bool Keccak, unsigned Couplings>
struct Config {
  static_assert(LongestKey >= aes::k128 && LongestKey <= aes::k256, "there are three key sizes");
  static constexpr int kMostRounds = 8 + 2 * LongestKey;
  static_assert(Stages >= 0 && Stages <= kMostRounds, "from no AES to a stage for each round");
  static_assert(Couplings >= 1 && Couplings <= 7, "at least one of the three couplings");

  static constexpr bool kAes = Stages != 0;
  static constexpr int kStages = Stages + !kAes;  // an array of pins cannot be empty
  static constexpr bool kUnrolled = Stages == kMostRounds;
  static constexpr unsigned kLongestKey = LongestKey;
  static constexpr bool kKeccak = Keccak;
  static constexpr bool has(unsigned couplings) { return (Couplings & couplings) != 0; }
  static constexpr bool kModes = kAes && has(kAddresses);  // XTS and CTR
};

}  // namespace riscv
}  // namespace fulgurite
