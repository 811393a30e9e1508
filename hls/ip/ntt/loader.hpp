// Moves lines in and out of the two polynomials, which it treats as one ring, and judges packets.
#pragma once

#include "../../ntt/ports.hpp"
#include "../../ntt/rows.hpp"
#include "../framer.hpp"
#include "../queues.hpp"
#include "config.hpp"

namespace fulgurite {
namespace ip {
namespace ntt_block {

template <class Config>
class Loader {
  using Engine = typename Config::Engine;
  using Accesses = std::array<ntt::LineAccess<Engine>, ntt::kPolynomials>;

 public:
  struct In {
    Bits<Config::kWordBits> modulus;
    Stream<Beat<128>> beats;
    Bit tabulated, wrong_root, transformed, room, verdicts_ready;
    FULGURITE_PINS(modulus, beats, tabulated, wrong_root, transformed, room, verdicts_ready)
  };
  struct Out {
    Length<128> length;
    Bit beats_ready;
    Accesses writes, reads;
    ntt::LineWords<Engine> line;
    Bit loaded;  // a whole polynomial
    Bit claims;
    Stream<Bit> verdicts;
    Bit out_of_range, wrong_root;
    FULGURITE_PINS(length, beats_ready, writes, reads, line, loaded, claims, verdicts, out_of_range,
                   wrong_root)
  };

  Out outputs() const {
    ntt::LineWords<Engine> line;
    for (unsigned lane = 0; lane < Engine::kLanes; ++lane) line[lane] = slot(lane);
    const Stream<Bit> verdict = verdicts_.head();
    return {{Bits<32>(kLines - 1), Bits<16>(0xffff)},
            Bit(ready()),
            writes_,
            reads_,
            line,
            ended_,
            Bit(reads_[0].enable || reads_[1].enable),
            {Bit(verdict.valid && tabulated_), Bit(verdict.data || wrong_root_)},
            out_of_range_,
            Bit(verdict.valid && tabulated_ && wrong_root_)};
  }

  void tick(const In& in) {
    judge(in);
    const bool loads = in.beats.valid && ready();
    const bool unloads = in.room && unloaded_ / kLines != transformed_;
    writes_ = accesses(loads, loaded_);
    reads_ = accesses(unloads, unloaded_);
    line_ = in.beats.data.data;
    ended_ = loads && in.beats.data.last;
    bad_ = loads && in.beats.data.bad;
    loaded_ += loads;
    unloaded_ += unloads;
    transformed_ += in.transformed;
  }

 private:
  static constexpr unsigned kLines = Config::kLines;
  using Slots = ntt::Packing<Engine>;
  using Position = Bits<bits_for(kLines - 1) + 2>;  // in lines, twice around the ring

  bool ready() const { return (loaded_ ^ unloaded_) != 2 * kLines; }

  Bits<Engine::kSlotBits> slot(unsigned lane) const {
    return Bits<Engine::kSlotBits>(line_.word[lane / Slots::kInWord] >> Slots::shift(lane));
  }

  static Accesses accesses(bool enable, Position at) {
    Accesses both;
    for (unsigned i = 0; i < ntt::kPolynomials; ++i) {
      both[i].enable = enable && at / kLines % 2 == i;
      both[i].line = at % kLines;
    }
    return both;
  }

  void judge(const In& in) {
    const bool spoilt = spoilt_ || out_of_range_;
    verdicts_.tick({judging_, Bit(spoilt)}, in.verdicts_ready && tabulated_);
    spoilt_ = (spoilt && !judging_) || bad_;
    judging_ = ended_;
    bool too_large = false;
    for (unsigned lane = 0; lane < Engine::kLanes; ++lane) too_large |= slot(lane) >= in.modulus;
    out_of_range_ = too_large && (writes_[0].enable || writes_[1].enable);
    tabulated_ = in.tabulated;
    wrong_root_ = in.wrong_root;
  }

  Position loaded_, unloaded_;
  Bits<2> transformed_;
  Accesses writes_, reads_;
  Wide<128> line_;
  Bit ended_, bad_, out_of_range_, spoilt_, judging_, tabulated_, wrong_root_;
  Fifo<Bit, 4> verdicts_;  // one for each polynomial, and one for the Outlet's lines
};

}  // namespace ntt_block
}  // namespace ip
}  // namespace fulgurite
