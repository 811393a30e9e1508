// Counts a phase off into cuts, one a clock: by blocks, by lines of the state, and by slices.
//
// It sees lengths and never data, and it alone decides how many clocks a job takes.
#pragma once

#include "ports.hpp"

namespace fulgurite {
namespace keccak {

class Planner {
 public:
  struct In {
    Stream<Phase> phase;
    Bit cut_ready;
    FULGURITE_PINS(phase, cut_ready)
  };
  struct Out {
    Bit phase_ready;
    Stream<Cut> cut;
    FULGURITE_PINS(phase_ready, cut)
  };

  Out outputs() const { return {Bit(!active_), cut_}; }

  void tick(const In& in) {
    if (in.cut_ready) cut_.valid = false;
    if (!active_) {
      if (in.phase.valid) begin(in.phase.data);
    } else if (!cut_.valid) {
      cut_next();
    }
  }

 private:
  void begin(const Phase& phase) {
    active_ = true;
    phase_ = phase;
    text_left_ = phase.length;
    text_over_ = false;
    spare_ = phase.lead;
    mask_line_ = 0;
    begin_block();
  }

  void begin_block() {
    line_ = phase_.first_line;
    reach(phase_.block_bytes);
  }

  // Moves to the line of the block from which `bytes` remain.
  void reach(unsigned bytes) {
    last_line_ = bytes <= kLineBytes;
    room_ = last_line_ ? bytes : kLineBytes;
    beyond_line_ = bytes - kLineBytes;
  }

  void cut_next() {
    const bool plenty = text_left_ >> 5 != 0;
    const unsigned few = text_left_ & 31U;
    const bool falls_short = text_over_ || (!plenty && few < room_);
    const unsigned count = text_over_ ? 0 : falls_short ? few : +room_;
    const bool pads = phase_.suffix != 0;
    const bool ends_phase = pads ? falls_short && last_line_ : !plenty && few <= room_;
    const unsigned next_bit = first_bit_ + bits_in_slice(phase_.split);
    const bool ends_byte = next_bit == 8;

    cut_.valid = true;
    describe_data(count, ends_byte);
    cut_.data.suffix = falls_short && !text_over_ ? +phase_.suffix : 0;
    cut_.data.closing_byte = {Bit(pads && phase_.closes && ends_phase), Bits<4>(room_ - 1)};
    describe_route(count, last_line_ && (pads || !falls_short), ends_phase, ends_byte);
    if (phase_.masks) order_mask();

    first_bit_ = next_bit;
    if (!ends_byte) return;
    active_ = !ends_phase;
    spare_ -= count;
    text_left_ -= room_;
    text_over_ = falls_short;
    if (last_line_) return begin_block();
    line_ += 1;
    reach(beyond_line_);
  }

  void describe_data(unsigned count, bool ends_byte) {
    Cut& cut = cut_.data;
    cut.source = phase_.source;
    cut.domain = phase_.domain;
    cut.spare = spare_;
    cut.needs_line = count > spare_;
    cut.spends_line = cut.needs_line && ends_byte;
    cut.rekeys = phase_.rekeys;
    cut.first_bit = phase_.rekeys ? ~first_bit_ : +first_bit_;
  }

  void describe_route(unsigned count, bool fills_block, bool ends_phase, bool ends_byte) {
    Route& route = cut_.data.route;
    route.count = count;
    route.split = phase_.split;
    route.ends_block = (last_line_ || ends_phase) && !phase_.gathers;
    route.orders = phase_.orders;
    if (phase_.rekeys && ends_phase && ends_byte) {
      route.orders[kStreamCore].rounds = phase_.key_rounds;
    }
    for (Order& order : route.orders) {
      order.line = line_;
      order.rounds = fills_block ? +order.rounds : 0;
    }
    route.sink = ends_byte ? +phase_.sink : +kNowhere;
    route.reports = phase_.reports && ends_phase && ends_byte;
  }

  void order_mask() {
    const bool last = mask_line_ == kMaskLines - 1;
    cut_.data.route.orders[kWideCore] = {Bits<3>(kSqueeze), mask_line_,
                                         Rounds(last ? kMaskRounds : 0)};
    mask_line_ = last ? 0 : mask_line_ + 1;
  }

  Bit active_;
  Phase phase_;
  Length text_left_;
  Bit text_over_;  // only padding is left
  Bits<4> line_, mask_line_;
  ByteCount room_;  // bytes of the block in this line
  Bits<8> beyond_line_;
  Bit last_line_;
  Bits<3> first_bit_;
  Bits<4> spare_;
  Stream<Cut> cut_;
};

}  // namespace keccak
}  // namespace fulgurite
