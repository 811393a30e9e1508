// A design of one's own, from two kernels: it filters a frame, and lets only ciphertext out.
#pragma once

#include <fulgurite.hpp>

constexpr unsigned kFrameSide = 32;

using Beat = fulgurite::stream::AxisBeat<64>;  // ap_axiu<64, 0, 0, 0>
using Packets = hls::stream<Beat>;

// Reads two AES-128 keys, four 3 x 3 filters and an RGB frame, a packet each, as a DMA sends
// them. The result is one packet, and each of its rows a sector.
void sealed_edges(Packets& key, Packets& filters, Packets& frame, Packets& sealed,
                  std::uint64_t sector);
