// Copies rows of scales and gains from the WeightLines into the Scalers' RAMs.
#pragma once

#include "../common/select.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace conv {

template <class Config>
class ScalePort {
  using Write = RamWrite<128, Config::kScaleRows>;

 public:
  struct In {
    ScaleLoad load;
    std::array<BySlice<Weights>, Config::kBlocks> rows;  // at kOperandsDue
    FULGURITE_PINS(load, rows)
  };
  struct Out {
    std::array<Write, kLanes> scales, gains;
    FULGURITE_PINS(scales, gains)
  };

  Out outputs() const {
    const ScaleLoad& load = loads_.back();
    const decltype(Write::address) address(4 * (Config::kBlocks * load.buffer + load.block) +
                                           load.row);
    Out out;
    for (int lane = 0; lane < kLanes; ++lane) {
      out.scales[lane] = {Bits<16>(load.scales ? 0xffff : 0), address, row_[lane]};
      out.gains[lane] = {Bits<16>(load.gains ? 0xffff : 0), address, row_[lane]};
    }
    return out;
  }

  void tick(const In& in) {
    const BySlice<Weights> row = pick(in.rows, loads_[kOperandsDue - 1].block);
    for (int lane = 0; lane < kLanes; ++lane)
      row_[lane] = {{row[lane][0].outer, row[lane][1].outer}};
    shift_in(loads_, in.load);
  }

 private:
  std::array<ScaleLoad, kOperandsDue + 1> loads_;
  std::array<Line, kLanes> row_;
};

}  // namespace conv
}  // namespace fulgurite
