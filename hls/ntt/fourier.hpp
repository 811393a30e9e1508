// One complex butterfly of 60 bits a clock, on multipliers that the NTT's butterflies lend.
//
//   fft:          top + bottom * w             top - bottom * w
//   inverse_fft:  (top + bottom) / 2           (top - bottom) / 2 * conj(w)
//
// The twiddle of an even block lies in the first quadrant, so it has no signs. The next block's is
// i times that. For the inverse it comes with its parts exchanged, which is i * conj(w).
//
// The two edges, `round` and `lift`, make a line a clock, and exchange the orders of message.hpp.
#pragma once

#include <array>
#include <cstdint>

#include "butterfly.hpp"
#include "message.hpp"

namespace fulgurite {
namespace ntt {

constexpr int kRealProducts = 4;

// Makes -a * w / 2^60, for a signed a, from what the lent units give. A unit multiplies without
// signs, so a negative a comes with w as the unit's other operand, from which it subtracts.
template <int W>
class Joiner;

template <>
class Joiner<60> {
 public:
  static constexpr int kLatency = 1;
  static constexpr unsigned kTwiceBias = 1;  // of its truncations, in units of the last place

  template <class Words>
  static void split(Fixed a, Fixed w, int index, Words& top, Words& bottom) {
    top[index] = only_if(a.bit(kFixedBits - 1), w);
    bottom[index] = a;
  }
  template <class Words>
  static void split(Fixed w, int index, Words& twiddles) {
    twiddles[index] = w;
  }

  template <class Words>
  Fixed tick(const Words& products, Bits<60> /*low*/, int index) {
    const Fixed product = product_;
    product_ = products[index];
    return product;
  }

 private:
  Fixed product_;
};

// Three units: upper by upper with both halves, upper by lower, and lower by upper, which adds.
template <>
class Joiner<30> {
  static constexpr int kW = 30;
  using Word = Bits<kW>;

 public:
  static constexpr int kLatency = 2;
  static constexpr unsigned kTwiceBias = 2;

  template <class Words>
  static void split(Fixed a, Fixed w, int index, Words& top, Words& bottom) {
    const Fixed correction = only_if(a.bit(kFixedBits - 1), w);
    top[index] = correction >> kW;
    top[index + kRealProducts] = correction;
    bottom[index] = bottom[index + kRealProducts] = Word(a >> kW);
    bottom[index + 2 * kRealProducts] = a;
  }
  template <class Words>
  static void split(Fixed w, int index, Words& twiddles) {
    twiddles[index] = twiddles[index + 2 * kRealProducts] = Word(w >> kW);
    twiddles[index + kRealProducts] = w;
  }

  template <class Words>
  Fixed tick(const Words& products, Word low, int index) {
    const Fixed joined = joined_;
    joined_ = (std::uint64_t{upper_} << kW | cross_) - lower_;
    cross_ = products[index + kRealProducts];
    upper_ = products[index] - cross_.bit(kW - 1);
    lower_ = low + products[index + 2 * kRealProducts];
    return joined;
  }

 private:
  Word upper_, cross_;
  Bits<kW + 1> lower_;
  Fixed joined_;
};

template <class Config>
class Fourier {
  static constexpr int kW = Config::kWordBits;
  using Join = Joiner<kW>;

  // Clocks from a Turn until each of these is in its register.
  static constexpr int kHalvesAge = kLineLatency + 2;
  static constexpr int kCrossAge = kHalvesAge + 1 + Butterfly<kW>::kLatency + Join::kLatency + 1;
  static constexpr int kProductAge = kCrossAge + 1;
  static constexpr int kResultAge = kProductAge + 1;

 public:
  // Until the RAM holds what a Turn has made.
  static constexpr int kLoop = kResultAge + 3;

  struct In {
    Task<Config> task;
    Turn turn;
    Pair<Config> place;
    Complex twiddle;
    LinePair<Config> pair;
    LentWords<Config> products;
    std::array<typename Config::Word, kRealProducts> lows;
    Put<Config> put;  // the Coder's own writes
    FULGURITE_PINS(task, turn, place, twiddle, pair, products, lows, put)
  };
  struct Out {
    LentWords<Config> top, bottom, twiddles;
    PairWrite<Config> write;
    Outcome outcome;
    FULGURITE_PINS(top, bottom, twiddles, write, outcome)
  };

  Out outputs() const {
    Out out;
    for (int i = 0; i < kRealProducts; ++i) {
      const Fixed a = i % 2 == 0 ? difference_.real : difference_.imaginary;
      Join::split(a, factor(twiddles_.template aged<kHalvesAge>(), i), i, out.top, out.bottom);
      Join::split(factor(twiddles_.aged(), i), i, out.twiddles);
    }
    out.write = write_;
    out.outcome = outcome_;
    return out;
  }

  void tick(const In& in) {
    finish(in);
    combine();
    multiply(in);
    halve(in.task.bias);
    select(complex_of<Config>(in.pair[0]), complex_of<Config>(in.pair[1]));
    twiddles_.tick(in.twiddle);
    turns_.tick(in.turn);
    places_.tick(in.place);
    inverse_ = in.task.inverse;
    edge_ = in.task.edge;
  }

 private:
  // The products are real by cosine, imaginary by sine, real by sine, and imaginary by cosine.
  static Fixed factor(const Complex& w, int i) { return i == 0 || i == 3 ? w.real : w.imaginary; }

  // A coefficient is two digits, of which only words of 30 bits have the upper.
  static Fixed lower_digit(Fixed digits) {
    return Fixed(std::uint64_t{Bits<kW>(digits)} << kGuardBits << 1);
  }
  static Fixed upper_digit(Fixed digits) { return Fixed(digits >> kW << kW << kGuardBits); }

  void select(const Complex& top, const Complex& bottom) {
    const Complex exchanged =
        choose(turns_.template aged<kLineLatency>().odd, Complex{top.imaginary, bottom.imaginary},
               Complex{top.real, bottom.real});
    const Complex lower{lower_digit(exchanged.real), lower_digit(exchanged.imaginary)};
    const Complex upper{upper_digit(exchanged.real), upper_digit(exchanged.imaginary)};
    top_ = choose(edge_, choose(inverse_, exchanged, lower), top);
    bottom_ = choose(edge_ && kW < kFixedBits, upper, bottom);
  }

  static Fixed half_sum(Fixed a, Fixed b) { return Fixed((a.as_signed() + b.as_signed()) >> 1); }
  static Fixed half_difference(Fixed a, Fixed b) {
    return Fixed((a.as_signed() - b.as_signed()) >> 1);
  }

  // The forward direction passes each number as half of itself twice, which needs no bypass.
  void halve(Fixed bias) {
    const Complex added = choose(edge_, Complex{bias, bias}, choose(inverse_, bottom_, top_));
    const Complex taken =
        choose(inverse_, top_, Complex{Fixed(~bottom_.real), Fixed(~bottom_.imaginary)});
    sums_.tick({half_sum(top_.real, added.real), half_sum(top_.imaginary, added.imaginary)});
    difference_ = {half_difference(bottom_.real, taken.real),
                   half_difference(bottom_.imaginary, taken.imaginary)};
  }

  void multiply(const In& in) {
    // In the real part the truncations cancel. In the other they add up.
    const Fixed imaginary(Join::kTwiceBias - cross_sum_);
    const Complex turned{Fixed(cross_sum_ - Join::kTwiceBias), cross_difference_};
    const bool turns = turns_.template aged<kCrossAge>().odd != inverse_ && !edge_;
    product_ = choose(turns, turned, Complex{cross_difference_, imaginary});

    std::array<Fixed, kRealProducts> negated;
    for (int i = 0; i < kRealProducts; ++i)
      negated[i] = joiners_[i].tick(in.products, in.lows[i], i);
    cross_difference_ = negated[1] - negated[0];
    cross_sum_ = negated[2] + negated[3];
  }

  void combine() {
    const Complex sum = sums_.aged();
    results_[0] = {Fixed(sum.real + only_if(!inverse_, product_.real)),
                   Fixed(sum.imaginary + only_if(!inverse_, product_.imaginary))};
    const Complex less{Fixed(sum.real - product_.real), Fixed(sum.imaginary - product_.imaginary)};
    results_[1] = choose(inverse_, product_, less);
  }

  // A stage grows a part by less than 2.5, so one that stays below a quarter of the range, as this
  // demands, cannot wrap round unseen in the next.
  static bool is_large(Fixed part) { return part.bit(kFixedBits - 1) != part.bit(kFixedBits - 2); }
  static bool is_large(const Complex& z) { return is_large(z.real) || is_large(z.imaginary); }

  void finish(const In& in) {
    const Turn turn = turns_.aged();
    const Complex top{Fixed(results_[0].real & in.task.kept_bits),
                      Fixed(results_[0].imaginary & in.task.kept_bits)};
    Put<Config> put;
    put.enable = turn.valid;
    put.pair = places_.aged();
    put.pair.crossed = put.pair.crossed != (edge_ && turn.odd);
    put.words[0] = ones(Config::kLanes);
    put.words[1] = edge_ ? 0 : ones(Config::kLanes);
    put.lines = {words_of<Config>(top), words_of<Config>(results_[1])};
    write_ = choose(turn.valid, put, in.put).by_bank();

    const bool checks = turn.valid && !inverse_ && !edge_;
    outcome_ = {Bit(turn.valid && turn.spends),
                Bit(checks && (is_large(results_[0]) || is_large(results_[1])))};
  }

  Bit inverse_, edge_;
  Delay<Turn, kResultAge> turns_;
  Delay<Pair<Config>, kResultAge> places_;
  Delay<Complex, kHalvesAge + kAddLatency> twiddles_;
  Complex top_, bottom_, difference_;
  Delay<Complex, kProductAge - kHalvesAge + 1> sums_;
  std::array<Join, kRealProducts> joiners_;
  Fixed cross_difference_, cross_sum_;
  Complex product_;
  std::array<Complex, 2> results_;
  PairWrite<Config> write_;
  Outcome outcome_;
};

}  // namespace ntt
}  // namespace fulgurite
