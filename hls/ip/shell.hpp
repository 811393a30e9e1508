// What every streaming block has around its core: AXI4-Lite registers and two AXI4-Stream ports.
//
//   s_axi_control -> Shell -> settings, restart -> core
//          s_axis -> Shell -> beats -> core -> results -> Shell -> m_axis
//
// A write to a setting or to key_commit lets no new packet begin. Once the core is empty, `restart`
// is high for a clock and `settings` change, so no packet ever sees two of either. A reset does the
// same. The core then has kSettleClocks to show a `refusal`, which holds until the next restart.
#pragma once

#include <array>

#include "../platform/lite_slave.hpp"
#include "layout.hpp"
#include "streams.hpp"

namespace fulgurite {
namespace ip {

constexpr unsigned kSettleClocks = 7;

// The settings are the words from the offset `First` on, and `Initial` their values after a reset.
template <int InBits, int OutBits, unsigned First, std::uint32_t... Initial>
class Shell {
 public:
  using Settings = std::array<Bits<32>, sizeof...(Initial)>;

  struct In {
    axi::LiteRequest control;
    AxisInput<InBits> input;
    AxisReady output;
    Bit beats_ready;
    Stream<Beat<OutBits>> results;
    Bit absorbed;       // for a clock: a packet that has no result is done with
    Problems problems;  // each sets its bit of `errors`
    Problems refusal;   // why the core can take no packet
    FULGURITE_PINS(control, input, output, beats_ready, results, absorbed, problems, refusal)
  };
  struct Out {
    axi::LiteResponse control;
    AxisReady input;
    AxisOutput<OutBits> output;
    Bit error;
    Stream<Beat<InBits>> beats;
    Bit results_ready;
    Bit restart;
    Settings settings;
    platform::RegisterAccess write;
    FULGURITE_PINS(control, input, output, error, beats, results_ready, restart, settings, write)
  };

  Out outputs() const {
    return {lite_.response(), streams_.input_ready(), streams_.output(),
            error_,           streams_.beats(gate_),  streams_.results_ready(),
            restart_,         spelt(applied_),        lite_.write()};
  }

  void tick(const In& in) {
    const platform::RegisterAccess write = lite_.write();
    const bool core_is_empty = streams_.core_is_empty();
    lite_.tick(in.control, answer(lite_.read()));
    count(in.output.tready);
    note_errors(in, write);
    streams_.tick(gate_, in.input, in.beats_ready, in.results, in.absorbed, in.output.tready);
    if (settling_ != 0) gate_.refusing = in.refusal.any();
    apply(core_is_empty);
    stage(write);
    gate_.open = in_effect_ && settling_ == 0;
  }

 private:
  // Registers reset to zero, so they hold how each setting differs from its initial value.
  static Settings spelt(Settings words) {
    constexpr std::uint32_t kInitial[] = {Initial...};
    for (std::size_t i = 0; i < words.size(); ++i) words[i] = words[i] ^ kInitial[i];
    return words;
  }

  static bool names_setting(const platform::RegisterAccess& access, std::size_t index) {
    return access.valid && access.address / 4 == First / 4 + index;
  }

  static std::uint32_t bits_of(const Problems& found, bool keep) {
    return Errors{found.length, Bit(keep), found.key, found.settings, found.tag, found.range}
        .encode();
  }

  std::uint32_t answer(const platform::RegisterAccess& read) const {
    std::uint32_t value = 0;
    if (read.is<Status>()) {
      value = Status{Bit(gate_.open && streams_.empty()), Bit(!gate_.open)}.encode();
    }
    if (read.is<Errors>()) value = errors_;
    if (read.is<Packets>()) value = packets_;
    if (read.is<BadPackets>()) value = bad_packets_;
    const Settings staged = spelt(staged_);
    for (std::size_t i = 0; i < staged.size(); ++i) {
      if (names_setting(read, i)) value = staged[i];
    }
    return value;
  }

  void count(bool output_ready) {
    const AxisOutput<OutBits> output = streams_.output();
    if (!output.tvalid || !output.tlast || !output_ready) return;
    packets_ += 1;
    bad_packets_ += output.tuser;
  }

  void note_errors(const In& in, const platform::RegisterAccess& write) {
    if (write.is<Errors>()) errors_ = errors_ & ~write.value;
    errors_ = errors_ | bits_of(in.problems, streams_.saw_a_hole());
    if (streams_.refused()) errors_ = errors_ | bits_of(in.refusal, false);
    error_ = errors_ != 0;
  }

  void apply(bool core_is_empty) {
    restart_ = !in_effect_ && core_is_empty;
    if (restart_) {
      applied_ = staged_;
      in_effect_ = true;
      settling_ = kSettleClocks;
    } else if (settling_ != 0) {
      settling_ -= 1;
    }
  }

  void stage(const platform::RegisterAccess& write) {
    const Settings initial = spelt({});
    for (std::size_t i = 0; i < staged_.size(); ++i) {
      if (!names_setting(write, i)) continue;
      staged_[i] = write.value ^ initial[i];
      in_effect_ = false;
    }
    if (write.is<KeyCommit>()) in_effect_ = false;
  }

  platform::LiteSlave lite_;
  Streams<InBits, OutBits> streams_;
  typename Streams<InBits, OutBits>::Gate gate_;
  Settings staged_, applied_;
  Bit in_effect_, restart_, error_;
  Bits<bits_for(kSettleClocks)> settling_;
  Bits<6> errors_;
  Bits<32> packets_, bad_packets_;
};

}  // namespace ip
}  // namespace fulgurite
