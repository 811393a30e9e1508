// The Keccak engine: sponges on Keccak-f[400] and f[1600], KMAC, a sponge cipher, and ISAP.
//
//   command -> Decoder -> Sequencer -> Planner
//                 |                       v
//              Fetcher -> dma::Reader -> Cutter -> Core -> Core -> Core -> Packer -> dma::Writer
//                                          ^      stream  narrow   wide      |
//                                          '------- ISAP's hash to re-key ---'
//
// A command is a short program of phases. Each phase is cut into pieces of up to 16 bytes, which
// pass every core and carry an order for each: absorb this, or add the state to it.
// Rate: a block every ceil(rounds / rounds a clock) clocks, or a piece a clock if that is slower.
// A batch loops over its phases, so a message of one block takes three clocks more than its rounds.
// Latency: 16 clocks from reader to writer.
#pragma once

namespace fulgurite {
namespace keccak {

template <int NarrowRounds, int WideRounds>
struct Config {
  static_assert(NarrowRounds >= 1 && NarrowRounds <= 4, "1 to 4 rounds of f[400] in a clock");
  static_assert(WideRounds >= 1 && WideRounds <= 4, "1 to 4 rounds of f[1600] in a clock");

  static constexpr unsigned kNarrowRounds = NarrowRounds;
  static constexpr unsigned kWideRounds = WideRounds;
};

}  // namespace keccak
}  // namespace fulgurite
