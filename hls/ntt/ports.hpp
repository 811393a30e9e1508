// What the engine's modules say to each other.
#pragma once

#include <array>

#include "../common/pins.hpp"
#include "config.hpp"

namespace fulgurite {
namespace ntt {

// The command that the butterflies are at.
template <int W>
struct Job {
  Bits<W> modulus;
  Bit polynomial, inverse;
  FULGURITE_PINS(modulus, polynomial, inverse)
};

template <class Config>
using BankAddresses = std::array<Bits<bits_for(Config::kBankRows - 1)>, kBanks>;

// One clock's work for all the butterflies.
template <class Config>
struct Step {
  Bit transforms, last;
  BankAddresses<Config> rows;
  Bit top_bank;
  Bit shuffles;  // the partners lie within these two rows

  Bit tabulates;  // the twiddles times a factor make the table's row `target`
  Bit squares;    // unit 0 squares the factor
  Bits<bits_for(Config::kTableRows - 1)> target;

  // Unit k takes twiddle number `twiddle ^ (k & spread)`.
  typename Config::Index twiddle;
  typename Config::LaneMask spread;

  FULGURITE_PINS(transforms, last, rows, top_bank, shuffles, tabulates, squares, target, twiddle,
                 spread)
};

// A step's rows are on the RAMs' pins, then on the butterflies', this many clocks after its issue.
constexpr int kFetchLatency = 2;
constexpr int kOperandLatency = kFetchLatency + 2;

// A row of each bank.
template <class Config>
struct RowAccess {
  Bit enable;
  BankAddresses<Config> rows;
  FULGURITE_PINS(enable, rows)
};

// The coefficients of one line of a transfer.
template <class Config>
struct LineAccess {
  Bit enable;
  Bits<bits_for(Config::kMaxDegree / Config::kLanes - 1)> line;
  FULGURITE_PINS(enable, line)
};

// A line is on a Polynomial's pins this many clocks after its LineAccess.
constexpr int kLineLatency = 3;

template <class Config>
using LineWords = std::array<typename Config::Word, Config::kLanes>;

// A word for each unit that lends its multiplier to the FFT.
template <class Config>
using LentWords = std::array<typename Config::Word, Config::kLentUnits>;

// What the lanes do in a sweep; layout.rdl has the meanings.
template <int W>
struct Recipe {
  Bit polynomial, multiplies_line, by_other, fills_line, fills_unit, keeps_result;
  Bits<2> addend, noise;
  Bits<W> modulus, scalar, fill_modulus, plus_one, minus_one;
  FULGURITE_PINS(polynomial, multiplies_line, by_other, fills_line, fills_unit, keeps_result,
                 addend, noise, modulus, scalar, fill_modulus, plus_one, minus_one)
};

}  // namespace ntt
}  // namespace fulgurite
