// The block `ntt`: the engine's butterflies, schedule and twiddles, between two streams.
//
//   Conductor -> commands -> Sequencer, Gather, Butterflies, Scatter, Twiddles (ntt/config.hpp)
//       ^                                   |      ^
//       |                                   v      |
//   beats -> Framer -> Loader -------------> Polynomial x 2 -> Divider -> Outlet
//
// While one polynomial is transformed, the other leaves, and the next follows it into its RAMs.
// Rate: a butterfly a clock in each unit, and a line of 16 bytes a clock in and out.
#pragma once

#include "../../ntt/config.hpp"

namespace fulgurite {
namespace ip {
namespace ntt_block {

template <int WordBits, int Units, int Degree>
struct Config {
  using Engine = ntt::Config<WordBits, Units, (Degree < 1024 ? 1024 : Degree)>;

  static constexpr int kWordBits = WordBits;
  static constexpr int kLogDegree = bits_for(Degree - 1);
  static constexpr unsigned kLines = Degree / Engine::kLanes;  // of a polynomial
};

}  // namespace ntt_block
}  // namespace ip
}  // namespace fulgurite
