// The table of twiddles: spreads a row's entries over the butterflies, and stores the rows that
// they make. A twiddle reaches its butterfly kAddLatency clocks after the operands.
#pragma once

#include "../common/select.hpp"
#include "delay.hpp"
#include "ports.hpp"
#include "rows.hpp"

namespace fulgurite {
namespace ntt {

template <class Config>
class Twiddles {
  using Row = typename Config::Row;
  using Write = RowWrite<Config, Config::kTableRows>;
  static constexpr unsigned kUnits = Config::kUnits;

 public:
  struct In {
    Step<Config> fetched, finished;
    typename Config::Word factor;
    RowData<Config> data;
    Row sums;
    Bit lent;
    LentWords<Config> lent_twiddles;
    FULGURITE_PINS(fetched, finished, factor, data, sums, lent, lent_twiddles)
  };
  struct Out {
    Row twiddles;
    RamRead<Config::kTableRows> read;
    typename Write::Pins write;
    FULGURITE_PINS(twiddles, read, write)
  };

  Out outputs() const {
    RamRead<Config::kTableRows> read{Bit(true), {}};
    read.address = steps_.template aged<1>().twiddle / kUnits;
    return {twiddles_, read, write_.pins()};
  }

  void tick(const In& in) {
    twiddles_ = spread(half_spread_, steps_.aged(), kFirstBits, kUnits);
    if (steps_.aged().squares) twiddles_[0] = in.factor;
    for (unsigned k = 0; Config::kEncodes && k < Config::kLentUnits; ++k) {
      twiddles_[k] = choose(in.lent, in.lent_twiddles[k], twiddles_[k]);
    }
    half_spread_ = spread(unpack<Config>(in.data), steps_.template aged<2>(), 1, kFirstBits);
    steps_.tick(in.fetched);

    write_.address = in.finished.target;
    write_.words = in.sums;
    for (unsigned k = 0; k < kUnits; ++k) {
      write_.enable[k] = in.finished.tabulates && (k | in.finished.spread) == kUnits - 1;
    }
  }

 private:
  static constexpr unsigned kFirstBits = kUnits < 4 ? kUnits : 4;  // two layers are one LUT

  // One layer of two-way choices for each bit of a unit's number, from `first` to before `end`.
  static Row spread(Row row, const Step<Config>& step, unsigned first, unsigned end) {
    for (unsigned bit = first; bit < end; bit *= 2) {
      const Row before = row;
      for (unsigned k = 0; k < kUnits; ++k) {
        const bool upper = ((step.twiddle ^ (k & step.spread)) & bit) != 0;
        row[k] = choose(upper, before[k | bit], before[k & ~bit]);
      }
    }
    return row;
  }

  Delay<Step<Config>, 3> steps_;
  Row half_spread_, twiddles_;
  Write write_;
};

}  // namespace ntt
}  // namespace fulgurite
