// Gives the engine's Sequencer its commands: the twiddles after a restart, then a transform for
// each polynomial that has been loaded.
//
// The user gives only q and the root, and the table needs three numbers in Montgomery's form. One
// and the root get there by doubling. The root to the power N / units is the last square that
// tabulating makes, so the table is made twice. Another of the squares shows the root's order.
#pragma once

#include "../../common/select.hpp"
#include "../../ntt/arithmetic.hpp"
#include "../../ntt/layout.hpp"
#include "../../platform/ports.hpp"
#include "config.hpp"

namespace fulgurite {
namespace ip {
namespace ntt_block {

template <class Config>
class Conductor {
  static constexpr int kW = Config::kWordBits;

 public:
  struct In {
    std::array<Bits<32>, 2> modulus, root;
    Bits<32> inverse;
    Bit loaded, done, squared;
    Bits<kW> square;
    FULGURITE_PINS(modulus, root, inverse, loaded, done, squared, square)
  };
  struct Out {
    Bits<kW> modulus;
    Bit inverse;
    Bit refused;
    Bit tabulated, wrong_root;
    Dispatch command;
    Bit transformed;
    FULGURITE_PINS(modulus, inverse, refused, tabulated, wrong_root, command, transformed)
  };

  Out outputs() const {
    return {modulus_, inverse_, refused_, Bit(tabulated()), wrong_root_, command(), transformed_};
  }

  void tick(const In& in) {
    if (in.squared) note_square(in.square);
    minus_one_ = modulus_ - one_;

    const bool scaled = clocks_ == kScalingClocks;
    transformed_ = in.done && tabulated();
    waiting_ += unsigned{in.loaded} - unsigned{issues_ && tabulated()};
    issues_ = scaled && !busy_ && !refused_ && (!tabulated() || waiting_ != 0);
    busy_ = issues_ || (busy_ && !in.done);
    if (in.done) {
      polynomial_ = polynomial_ != tabulated();
      tables_ += !tabulated();
      squares_ = 0;
    }
    if (!scaled) scale(Bits<kW>(joined(in.root)));
    check(joined(in.modulus), joined(in.root));
    inverse_ = in.inverse.bit(0);
  }

 private:
  static constexpr unsigned kUnits = Config::Engine::kUnits;
  static constexpr unsigned kScalingClocks = ntt::kAddLatency * kW + 3;
  // Which square is the root to the power N. The squares of the lanes' factors come first.
  static constexpr unsigned kMinusOneAt = kUnits > 1 ? bits_for(kUnits - 1) : Config::kLogDegree;

  static std::uint64_t joined(const std::array<Bits<32>, 2>& words) {
    return std::uint64_t{words[1]} << 32 | words[0];
  }

  bool tabulated() const { return tables_ == 2; }

  // As ntt/layout.rdl has them. A Transform ignores the last three words.
  Dispatch command() const {
    const unsigned transform = ntt::Transform::kOpcode | polynomial_ << 20 | inverse_ << 21;
    const unsigned header = tabulated() ? transform : ntt::Tabulate::kOpcode;
    return {issues_,
            {{Bits<64>(header | Config::kLogDegree << 16), Bits<64>(modulus_), Bits<64>(one_),
              Bits<64>(root_), Bits<64>(square_)}}};
  }

  void check(std::uint64_t q, std::uint64_t root) {
    refused_ = !suits_degree_ || !root_is_reduced_;
    suits_degree_ = ntt::is_modulus<kW>(q) && Bits<Config::kLogDegree + 1>(q) == 1;
    root_is_reduced_ = root >> kW == 0 && root != 0 && Bits<kW>(root) < Bits<kW>(q);
    modulus_ = q;
  }

  // The adder's two stages hold the two numbers in turn.
  void scale(Bits<kW> root) {
    const Bits<kW> doubled = adder_.result();
    const Bits<kW> next = choose(clocks_ > 2, doubled, choose(clocks_.bit(0), Bits<kW>(1), root));
    adder_.tick(next, next, modulus_);
    one_ = root_;
    root_ = doubled;
    clocks_ += 1;
  }

  void note_square(Bits<kW> square) {
    if (squares_ == kMinusOneAt) wrong_root_ = square != minus_one_;
    square_ = square;
    squares_ += 1;
  }

  Bits<kW> modulus_;
  Bit inverse_, suits_degree_, root_is_reduced_, refused_, wrong_root_;
  ntt::Adder<kW> adder_;
  Bits<bits_for(kScalingClocks)> clocks_;
  Bits<kW> one_, minus_one_, root_, square_;
  Bits<4> squares_;
  Bits<2> tables_, waiting_;
  Bit issues_, busy_, polynomial_, transformed_;
};

}  // namespace ntt_block
}  // namespace ip
}  // namespace fulgurite
