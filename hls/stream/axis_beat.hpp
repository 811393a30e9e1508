// AxisBeat<Width> is AMD's ap_axiu where its header is found, and else a struct that will do for
// it.
#pragma once

#if __has_include(<ap_axi_sdata.h>)
#include <ap_axi_sdata.h>
#endif

#include "ports.hpp"

namespace fulgurite {
namespace stream {

#if __has_include(<ap_axi_sdata.h>)
template <int Width>
using AxisBeat = ap_axiu<Width, 0, 0, 0>;
#else
template <int Width>
struct AxisBeat {
  static_assert(Width == 16 || Width == 32 || Width == 64, "wider beats need AMD's headers");

  detail::Unsigned<Width> data;
  std::uint8_t keep, strb;
  bool last;
};
#endif

}  // namespace stream
}  // namespace fulgurite
