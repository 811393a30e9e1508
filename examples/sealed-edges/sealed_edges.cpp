#include "sealed_edges.hpp"

namespace fs = fulgurite::stream;

struct Edges : fs::ConvDefaults {
  static constexpr unsigned kChannels = 3, kFilters = 4, kSide = 3, kPadding = 1;
  static constexpr unsigned kMaxWidth = kFrameSide;
  static constexpr int kWeightBits = 4;
};

using Words = hls::stream<fs::Word>;  // Vitis allows ap_axiu only at the top function's ports
using Cipher = fs::XtsConfig<128, fs::Direction::kForward>;

static void find_edges(Packets& filters, Packets& frame, Words& edges) {
  fs::conv2d<Edges>(filters, frame, edges, {kFrameSide, kFrameSide});
}

static void seal(Packets& key, Words& edges, Packets& sealed, std::uint64_t sector) {
  fs::aes_xts<Cipher>(key, edges, sealed, {kFrameSide * sizeof(fs::Word), kFrameSide, sector});
}

void sealed_edges(Packets& key, Packets& filters, Packets& frame, Packets& sealed,
                  std::uint64_t sector) {
  FULGURITE_VITIS(interface mode = axis port = key)
  FULGURITE_VITIS(interface mode = axis port = filters)
  FULGURITE_VITIS(interface mode = axis port = frame)
  FULGURITE_VITIS(interface mode = axis port = sealed)
  FULGURITE_VITIS(interface mode = s_axilite port = sector)
  FULGURITE_VITIS(interface mode = s_axilite port = return)
  FULGURITE_VITIS(dataflow)
  Words edges;
  FULGURITE_VITIS(stream variable = edges depth = 64)
  find_edges(filters, frame, edges);
  seal(key, edges, sealed, sector);
}
