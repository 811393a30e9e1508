// A block's two AXI4-Stream ports, with a register on every pin, and the packets between them.
#pragma once

#include "../common/select.hpp"
#include "../common/skid.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace ip {

template <int InBits, int OutBits>
class Streams {
 public:
  struct Gate {
    Bit open;      // a packet may begin
    Bit refusing;  // the core sees no packet: each is answered by one zero byte, marked as bad
  };

  AxisReady input_ready() const { return {Bit(in_.ready())}; }
  Bit results_ready() const { return Bit(out_.ready()); }

  Stream<Beat<InBits>> beats(const Gate& gate) const {
    return {Bit(may_pass(gate) && !gate.refusing), in_.head().data};
  }

  AxisOutput<OutBits> output() const {
    const Beat<OutBits>& beat = out_.head().data;
    return {out_.head().valid, beat.data, beat.keep, beat.last, beat.bad};
  }

  bool core_is_empty() const { return !inside_ && in_core_ == 0; }
  bool empty() const { return core_is_empty() && !in_.head().valid && !out_.head().valid; }
  bool saw_a_hole() const { return saw_a_hole_; }
  bool refused() const { return refused_; }

  // `absorbed` says that the core has finished with a packet that has no result.
  void tick(const Gate& gate, const AxisInput<InBits>& input, bool beats_ready,
            Stream<Beat<OutBits>> result, bool absorbed, bool output_ready) {
    const bool passes = may_pass(gate) && (gate.refusing ? out_.ready() : beats_ready);
    const bool last = in_.head().data.last;
    refused_ = passes && last && gate.refusing;
    // What a core shows between results may be secret.
    result.data.data = kept(result.data.data, result.valid ? +result.data.keep : 0);
    result.data.bad = result.data.bad && result.data.last;
    if (gate.refusing) {
      result.valid = refused_;
      result.data.keep = 1;
      result.data.last = true;
      result.data.bad = true;
    }

    const bool ends = result.valid && result.data.last && out_.ready();
    in_core_ += (passes && !inside_ ? 1U : 0U) - ended_;
    ended_ = (ends ? 1U : 0U) + (absorbed ? 1U : 0U);
    if (passes) inside_ = !last;
    out_.tick(result, output_ready);
    receive(input, passes);
  }

 private:
  bool may_pass(const Gate& gate) const { return in_.head().valid && (inside_ || gate.open); }

  // A byte that is missing before the packet's end becomes a zero, and makes the packet bad.
  void receive(const AxisInput<InBits>& input, bool pop) {
    const std::uint64_t keep = input.tkeep;
    const bool hole = input.tlast ? ((keep >> 1) & ~keep) != 0 : keep != Beat<InBits>::kFull;
    const bool taken = input.tvalid && in_.ready();
    const Bits<InBits / 8> whole(hole ? +Beat<InBits>::kFull : keep);
    const Bit bad(hole || spoilt_);
    in_.tick({input.tvalid, {kept(input.tdata, keep), whole, input.tlast, bad}}, pop);
    saw_a_hole_ = taken && hole;
    if (taken) spoilt_ = bad && !input.tlast;
  }

  Skid<Beat<InBits>> in_;
  Skid<Beat<OutBits>> out_;
  Bit spoilt_, saw_a_hole_, refused_;
  Bit inside_;  // the core has had a packet's first beat, and not its last
  Bits<16> in_core_;
  Bits<2> ended_;
};

}  // namespace ip
}  // namespace fulgurite
