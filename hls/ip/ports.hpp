// AXI4-Stream at a block's edge, and the beats that its modules pass to each other.
#pragma once

#include "../common/pins.hpp"

namespace fulgurite {
namespace ip {

template <int Width>
struct AxisInput {
  Bit tvalid;
  Wide<Width> tdata;
  Bits<Width / 8> tkeep;
  Bit tlast;
  FULGURITE_PINS(tvalid, tdata, tkeep, tlast)
};

template <int Width>
struct AxisOutput {
  Bit tvalid;
  Wide<Width> tdata;
  Bits<Width / 8> tkeep;
  Bit tlast;
  Bit tuser;
  FULGURITE_PINS(tvalid, tdata, tkeep, tlast, tuser)
};

struct AxisReady {
  Bit tready;
  FULGURITE_PINS(tready)
};

// Every beat of a packet is full but the last, which has its first 0 or more bytes.
template <int Width>
struct Beat {
  static constexpr std::uint64_t kFull = low_mask(Width / 8);

  Wide<Width> data;
  Bits<Width / 8> keep;
  Bit last;
  Bit bad;  // counts in the last beat: the packet is not to be trusted
  FULGURITE_PINS(data, keep, last, bad)
};

// The bits of the register `errors` that a block's own modules set.
struct Problems {
  Bit length, key, settings, tag, range;
  FULGURITE_PINS(length, key, settings, tag, range)

  bool any() const { return length || key || settings || tag || range; }
};

// With zeros for the bytes that `keep` leaves out.
template <int Width>
Wide<Width> kept(Wide<Width> data, std::uint64_t keep) {
  for (int i = 0; i < Width / 64; ++i) data.word[i] = data.word[i] & byte_mask(keep >> (8 * i));
  return data;
}

// TKEEP for a beat of `count` bytes.
template <int Width>
Bits<Width / 8> keep_of(unsigned count) {
  std::uint64_t keep = 0;
  for (unsigned i = 0; i < Width / 8; ++i) keep |= std::uint64_t{i < count} << i;
  return Bits<Width / 8>(keep);
}

}  // namespace ip
}  // namespace fulgurite
