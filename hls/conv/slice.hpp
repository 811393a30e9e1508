// One piece of the array: the sums of four columns of weights, for one pixel and one lane.
//
// A finished column shows a clock after it is selected, and is zero otherwise. That takes only the
// flip-flops' reset, and the Scaler then needs an OR of the slices and no multiplexer.
#pragma once

#include "accumulator.hpp"
#include "dsp_multipliers.hpp"
#include "lut_multipliers.hpp"

namespace fulgurite {
namespace conv {

template <class Multipliers>
class Slice {
 public:
  struct In {
    typename Multipliers::Operands operands;
    Bit narrow;
    Bit close;  // at kDotsDue, like `select`
    Bits<4> select;
    FULGURITE_PINS(operands, narrow, close, select)
  };
  struct Out {
    Columns columns;
    FULGURITE_PINS(columns)
  };

  Out outputs() const { return {shown_}; }

  void tick(const In& in) {
    for (int i = 0; i < 2; ++i) {
      shown_.high[i] = in.select.bit(2 * i) ? +high_[i].finished : 0;
      shown_.low[i] = in.select.bit(2 * i + 1) ? +low_[i].finished : 0;
      high_[i].add(multipliers_.high(i, in.narrow), in.close);
      low_[i].add(multipliers_.low(i, in.narrow), in.close);
    }
    multipliers_.tick(in.operands, in.narrow);
  }

 private:
  Multipliers multipliers_;
  std::array<Accumulator<kColumnBits + 4>, 2> high_;
  std::array<Accumulator<kColumnBits>, 2> low_;
  Columns shown_;
};

using DspSlice = Slice<DspMultipliers>;
using LutSlice = Slice<LutMultipliers>;

}  // namespace conv
}  // namespace fulgurite
