// Takes the lines that leave, and after an inverse transform divides them by N.
//
// With q = 1 + N k, the inverse of N is -k. So x / N = (x >> log N) - (x mod N) k, whose product is
// of one digit and already below q: a DSP block for a coefficient of 30 bits, and no reduction.
#pragma once

#include "../../common/select.hpp"
#include "../../ntt/arithmetic.hpp"
#include "../../ntt/ports.hpp"
#include "../../ntt/rows.hpp"
#include "../outlet.hpp"
#include "config.hpp"

namespace fulgurite {
namespace ip {
namespace ntt_block {

template <int W, int LogDegree>
class Division {
  static_assert(LogDegree <= ntt::kDigitBits, "x mod N is a digit");

 public:
  static constexpr int kLatency = 3 + ntt::kAddLatency;

  Bits<W> result() const { return difference_.result(); }

  void tick(Bits<W> x, bool divides, Bits<W> q) {
    difference_.tick(upper_.aged(), product_, q);
    const ntt::Long<W> product = ntt::carry(columns_);
    product_ = std::uint64_t{product.high} << ntt::kLimbBits | product.low;
    columns_ = ntt::multiply(ntt::Digit(lower_), Bits<W>(q >> LogDegree));
    upper_.tick(Bits<W>(divides ? x >> LogDegree : +x));
    lower_ = divides ? +x : 0;
  }

 private:
  Bits<LogDegree> lower_;
  ntt::Delay<Bits<W>, 3> upper_;
  ntt::Columns<W> columns_;
  Bits<W> product_;
  ntt::Subtractor<W> difference_;
};

template <class Config>
class Divider {
  using Engine = typename Config::Engine;
  using Lane = Division<Config::kWordBits, Config::kLogDegree>;

 public:
  struct In {
    Bits<Config::kWordBits> modulus;
    Bit inverse;
    std::array<ntt::LineAccess<Engine>, ntt::kPolynomials> reads;
    std::array<ntt::LineWords<Engine>, ntt::kPolynomials> lines;
    FULGURITE_PINS(modulus, inverse, reads, lines)
  };
  struct Out {
    Result<128> result;
    FULGURITE_PINS(result)
  };

  Out outputs() const {
    using Slots = ntt::Packing<Engine>;
    Result<128> result{Bit(valids_.bit(kAge - 1)), {}, Bit(lasts_.bit(kAge - 1))};
    for (unsigned i = 0; i < Engine::kLanes; ++i) {
      Slots::add(result.data.word[i / Slots::kInWord], i, lanes_[i].result());
    }
    return {result};
  }

  void tick(const In& in) {
    const ntt::LineWords<Engine> line = pick(in.lines, seconds_.bit(ntt::kLineLatency - 1));
    for (unsigned i = 0; i < Engine::kLanes; ++i) lanes_[i].tick(line[i], in.inverse, in.modulus);
    valids_ = valids_ << 1 | in.reads[0].enable | in.reads[1].enable;
    lasts_ = lasts_ << 1 | (in.reads[0].line == Config::kLines - 1);
    seconds_ = seconds_ << 1 | in.reads[1].enable;
  }

 private:
  static constexpr int kAge = ntt::kLineLatency + Lane::kLatency;

  std::array<Lane, Engine::kLanes> lanes_;
  Bits<kAge> valids_, lasts_;
  Bits<ntt::kLineLatency> seconds_;  // of the two polynomials
};

}  // namespace ntt_block
}  // namespace ip
}  // namespace fulgurite
