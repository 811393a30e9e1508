// The AES engine: ECB, CTR, XTS, XEX and single rounds on the DMA's lines, in both directions.
//
//   command -> Decoder -> KeyExpander -> round keys, held by the Feeder and the Stages
//   lines   -> Feeder -> Stage -> ... -> Stage -> Collector -> lines
//                |        ^----------------'         ^
//                '------------- masks (a Ram) -------'
//
// Every mode is `cipher(input) ^ mask`. Blocks go round a ring of stages, one round a clock.
// Rate: a block every ceil(rounds / stages) clocks; an XTS row costs one block more, its tweak.
// Latency: rounds + 4 clocks. A command first expands its keys, in 2 * rounds + 2 clocks each.
// gcm_ports.hpp draws what GCM adds.
#pragma once

namespace fulgurite {
namespace aes {

constexpr int kMaxRounds = 14;

template <int Stages>
struct Config {
  static_assert(Stages >= 1, "one stage is the rolled cipher");
  static_assert(Stages <= kMaxRounds, "AES-256 is fully pipelined with 14 stages");

  static constexpr int kStages = Stages;
  // The most times that a block goes round the ring.
  static constexpr int kLaps = (kMaxRounds + Stages - 1) / Stages;
};

}  // namespace aes
}  // namespace fulgurite
