// One coefficient a clock of a sweep: the result a * b / R + c, and beside it the fill line +
// noise.
//
// The two have a prime each, so that one sweep can emit a polynomial and load the next in its
// place.
#pragma once

#include <array>

#include "../common/select.hpp"
#include "arithmetic.hpp"
#include "layout.hpp"
#include "noise.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace ntt {

template <int W>
class Lane {
 public:
  static constexpr int kFillLatency = 1 + kAddLatency;
  static constexpr int kResultLatency = 1 + Multiplier<W>::kLatency + kAddLatency;

  struct In {
    Recipe<W> recipe;
    Bits<W> line;
    std::array<Bits<W>, kPolynomials> polynomials;
    Bits<8> draw;
    FULGURITE_PINS(recipe, line, polynomials, draw)
  };
  struct Out {
    Bits<W> result, kept;
    FULGURITE_PINS(result, kept)
  };

  Out outputs() const {
    return {result_.result(), choose(keeps_result_, result_.result(), fill_.result())};
  }

  void tick(const In& in) {
    const Recipe<W>& recipe = in.recipe;
    const Bits<W> own = pick(in.polynomials, recipe.polynomial);
    const Bits<W> other = pick(in.polynomials, !recipe.polynomial);

    result_.tick(product_.result(), c_.aged(), recipe.modulus);
    product_.tick(a_, b_, recipe.modulus);
    a_ = choose(recipe.multiplies_line, in.line, own);
    b_ = choose(recipe.by_other, other, recipe.scalar);
    c_.tick(choose(recipe.addend == Addend::kFill, fill_.result(), early_c_.aged()));
    early_c_.tick(only_if(recipe.addend != Addend::kZero,
                          choose(recipe.addend == Addend::kLine, in.line, own)));

    fill_.tick(line_, noise_, recipe.fill_modulus);
    line_ = choose(recipe.fills_line, in.line, only_if(recipe.fills_unit, recipe.plus_one));
    noise_ = residue(Draw::from_byte(in.draw), recipe);
    keeps_result_ = recipe.keeps_result;
  }

 private:
  static Bits<W> residue(const Draw& draw, const Recipe<W>& recipe) {
    if (recipe.noise == Noise::kError) {
      return lift_once(Bits<W + 1>(draw.error.as_signed()), recipe.fill_modulus);
    }
    const bool ternary = recipe.noise == Noise::kTernary;
    return Bits<W>(only_if(ternary && draw.plus, recipe.plus_one) |
                   only_if(ternary && draw.minus, recipe.minus_one));
  }

  Bits<W> a_, b_;
  Delay<Bits<W>, kFillLatency> early_c_;
  Delay<Bits<W>, 1 + Multiplier<W>::kLatency - kFillLatency> c_;
  Multiplier<W> product_;
  Adder<W> result_;
  Bits<W> line_, noise_;
  Adder<W> fill_;
  Bit keeps_result_;
};

}  // namespace ntt
}  // namespace fulgurite
