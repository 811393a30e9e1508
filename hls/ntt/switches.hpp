// The ways from the banks to the butterflies and back. Each is a swap of the two banks and a fixed
// shuffle, so its cost for a unit does not grow with the number of units.
#pragma once

#include <array>

#include "../common/select.hpp"
#include "ports.hpp"
#include "rows.hpp"

namespace fulgurite {
namespace ntt {

template <class Config>
using RowPair = std::array<typename Config::Row, 2>;

// The perfect shuffle: top 0, bottom 0, top 1, bottom 1, ...
template <class Config>
RowPair<Config> shuffle(const RowPair<Config>& rows) {
  RowPair<Config> moved;
  for (unsigned i = 0; i < 2 * Config::kUnits; ++i) {
    moved[i / Config::kUnits][i % Config::kUnits] = rows[i % 2][i / 2];
  }
  return moved;
}

template <class Config>
RowPair<Config> unshuffle(const RowPair<Config>& rows) {
  RowPair<Config> moved;
  for (unsigned i = 0; i < 2 * Config::kUnits; ++i) {
    moved[i % 2][i / 2] = rows[i / Config::kUnits][i % Config::kUnits];
  }
  return moved;
}

template <class Config>
RowPair<Config> swap_if(bool swaps, const RowPair<Config>& rows) {
  return {choose(swaps, rows[1], rows[0]), choose(swaps, rows[0], rows[1])};
}

template <class Config>
class Gather {
 public:
  struct In {
    Bit polynomial, inverse;
    typename Config::Word factor;
    Step<Config> step;
    std::array<std::array<RowData<Config>, kBanks>, kPolynomials> data;
    Bit lent;
    LentWords<Config> lent_top, lent_bottom;
    FULGURITE_PINS(polynomial, inverse, factor, step, data, lent, lent_top, lent_bottom)
  };
  struct Out {
    typename Config::Row top, bottom;
    FULGURITE_PINS(top, bottom)
  };

  Out outputs() const { return {operands_[0], operands_[1]}; }

  void tick(const In& in) {
    operands_ = choose(unshuffles_, unshuffle<Config>(rows_), rows_);
    if (!transforms_) {
      operands_[0] = {};
      for (auto& bottom : operands_[1]) bottom = in.factor;
    }
    for (unsigned k = 0; Config::kEncodes && k < Config::kLentUnits; ++k) {
      operands_[0][k] = choose(in.lent, in.lent_top[k], operands_[0][k]);
      operands_[1][k] = choose(in.lent, in.lent_bottom[k], operands_[1][k]);
    }

    const auto banks = pick(in.data, in.polynomial);
    rows_ = swap_if<Config>(in.step.top_bank, {unpack<Config>(banks[0]), unpack<Config>(banks[1])});
    transforms_ = in.step.transforms;
    unshuffles_ = in.step.shuffles && in.inverse;
  }

 private:
  Bit transforms_, unshuffles_;
  RowPair<Config> rows_, operands_;
};

template <class Config>
class Scatter {
 public:
  struct In {
    Bit polynomial, inverse;
    Step<Config> step;
    typename Config::Row sums, differences;
    FULGURITE_PINS(polynomial, inverse, step, sums, differences)
  };
  struct Out {
    std::array<RowAccess<Config>, kPolynomials> writes;
    RowPair<Config> banks;
    FULGURITE_PINS(writes, banks)
  };

  Out outputs() const { return out_; }

  void tick(const In& in) {
    RowPair<Config> rows{in.sums, in.differences};
    if (in.step.shuffles && !in.inverse) rows = shuffle<Config>(rows);
    out_.banks = swap_if<Config>(in.step.top_bank != in.inverse, rows);
    for (unsigned i = 0; i < kPolynomials; ++i) {
      out_.writes[i] = {Bit(in.step.transforms && in.polynomial == i), in.step.rows};
    }
  }

 private:
  Out out_;
};

}  // namespace ntt
}  // namespace fulgurite
