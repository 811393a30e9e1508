// Runs a sweep, between the DMA's reader and writer: brings each line, its coefficients of both
// polynomials and their noise to the lanes in the same clock, and takes the results away.
//
// The lanes never stall. A line is taken only when the queue behind them has room for its result.
#pragma once

#include <array>

#include "../common/ram_queue.hpp"
#include "../platform/ports.hpp"
#include "../scratchpad/ports.hpp"
#include "coder.hpp"
#include "lane.hpp"
#include "rows.hpp"

namespace fulgurite {
namespace ntt {

template <class Config>
class Sweeper {
  static constexpr int kW = Config::kWordBits;
  static constexpr unsigned kLanes = Config::kLanes;
  static constexpr int kQueueDepth = 64;

 public:
  struct In {
    Dispatch command;
    Stream<Line> lines;
    Bit results_ready;
    Bits<64> draws;
    LineWords<Config> lanes;
    Line queue_data;
    LinePair<Config> pair;
    Outcome outcome;
    FULGURITE_PINS(command, lines, results_ready, draws, lanes, queue_data, pair, outcome)
  };
  struct Out {
    Bit lines_ready;
    Stream<Line> results;
    Recipe<kW> recipe;
    LineWords<Config> line;
    std::array<Bits<8>, kLanes> draws;
    scratchpad::WordRead noise_read;
    std::array<LineAccess<Config>, kPolynomials> reads, writes;
    RamRead<kQueueDepth> queue_read;
    RamWrite<128, kQueueDepth> queue_write;
    typename Coder<Config>::Out coder;
    Bit borrows, message_idle, idle;
    FaultCode fault;
    FULGURITE_PINS(lines_ready, results, recipe, line, draws, noise_read, reads, writes, queue_read,
                   queue_write, coder, borrows, message_idle, idle, fault)
  };

  Out outputs() const {
    Out out;
    out.lines_ready = ready();
    out.results = queue_.head();
    out.recipe = recipe_;
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      out.line[lane] = line_[lane];
      out.draws[lane] = draws_ >> (8 * lane);
    }
    out.noise_read = noise_read_;
    out.reads = reads_.aged();
    for (unsigned i = 0; i < kPolynomials; ++i) out.writes[i] = {updates_[i], written_};
    out.queue_read = queue_.ram_read();
    out.queue_write = queue_.ram_write();
    out.coder = coder_.outputs();
    out.borrows = working_ && coder_.computes();
    out.message_idle = !(working_ && coder_.touches_message());
    out.idle = !working_;
    out.fault = fault_;
    return out;
  }

  void tick(const In& in) {
    const bool accepted = in.lines.valid && ready();
    const bool taken = accepted && !coding_;  // by the lanes
    const bool sent = queue_.head().valid && in.results_ready;
    working_ = unsent_ != 0;
    unsent_ = unsent_ + accepted - sent;

    const Stream<Line> result{taken_.aged(), emitted(in.lanes)};
    queue_.tick(choose(coding_, coder_.result(), result), sent, in.queue_data);
    written_ += updates_[0] || updates_[1];
    const bool kept = recipe_.keeps_result ? taken_.template aged<kResultAge - 1>()
                                           : taken_.template aged<kFillAge - 1>();
    for (unsigned i = 0; i < kPolynomials; ++i) updates_[i] = kept && targets_[i];

    fetch_noise(taken, in.draws);
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      line_[lane] = Slots::get(lines_.aged().word[lane / Slots::kInWord], lane);
    }
    if (Config::kEncodes) {
      line_ = choose(reads_message_, coder_.coefficients(in.pair), line_);
      coder_.tick({{Bit(accepted && coding_), in.lines.data},
                   {Bit(taken && reads_message_), next_},
                   {taken_.aged(), in.lanes},
                   recipe_.plus_one,
                   in.pair,
                   in.outcome});
    }
    reads_.tick({read(0, taken), read(1, taken)});
    next_ += taken;
    lines_.tick(in.lines.data);
    taken_.tick(Bit(taken));
    if (in.command.is(Sweep::kOpcode)) start(Sweep::decode(in.command.words));
  }

 private:
  using Slots = Packing<Config>;
  using LineNumber = decltype(LineAccess<Config>::line);

  // Clocks from taking a line until it is on the lanes' pins, and until they show their work.
  static constexpr int kLaneAge = 1 + scratchpad::kReadLatency + 1;
  static_assert(kLaneAge == kLineLatency + 2, "the message must come as the line's last register");
  static constexpr int kFillAge = kLaneAge + Lane<kW>::kFillLatency;
  static constexpr int kResultAge = kLaneAge + Lane<kW>::kResultLatency;

  bool ready() const { return unsent_ < kQueueDepth * 3 / 4 && coder_.ready(); }

  LineAccess<Config> read(unsigned polynomial, bool taken) const {
    const LineNumber repeated((next_ & ~other_fixed_) | other_first_);
    return {Bit(taken), choose(recipe_.polynomial == polynomial, next_, repeated)};
  }

  void start(const Sweep& sweep) {
    const bool keeps_result = sweep.update == Update::kResult;
    const bool to_message = keeps_result && sweep.keeper == Keeper::kMessage;
    const bool other =
        keeps_result ? sweep.keeper == Keeper::kOther : sweep.update != Update::kFill;
    recipe_ = {sweep.polynomial,
               sweep.multiplies_line,
               sweep.by_other,
               sweep.fills_line,
               sweep.fills_unit,
               Bit(keeps_result),
               sweep.addend,
               sweep.noise,
               Bits<kW>(sweep.modulus),
               Bits<kW>(sweep.scalar),
               Bits<kW>(sweep.fill_modulus),
               Bits<kW>(sweep.unit_value),
               Bits<kW>(sweep.fill_modulus - sweep.unit_value)};
    for (unsigned i = 0; i < kPolynomials; ++i) {
      targets_[i] =
          sweep.update != Update::kNone && !to_message && (sweep.polynomial != i) == other;
    }
    emits_ = sweep.emits;
    area_ = sweep.area;
    next_ = written_ = {};
    other_fixed_ = sweep.repeats_other ? ~ones(sweep.log_degree) / kLanes : 0;
    other_first_ = (sweep.other_index << sweep.log_degree) / kLanes;

    const bool codes = sweep.coding != Coding::kNone;
    const bool of_message = codes || sweep.reads_message || to_message;
    coding_ = Config::kEncodes && codes;
    reads_message_ = Config::kEncodes && sweep.reads_message;
    if (Config::kEncodes) coder_.start(sweep, of_message, to_message);

    const bool has_primes = is_modulus<kW>(sweep.modulus) && is_modulus<kW>(sweep.fill_modulus);
    if (!(codes || has_primes) || (of_message && !Coder<Config>::can_run(sweep))) {
      fault_ = platform::Fault::kBadCommand;
    }
  }

  void fetch_noise(bool taken, Bits<64> word) {
    if (fetching_.aged()) {
      draws_ = word;
    } else if (taken_.template aged<kLaneAge - 1>()) {
      draws_ = draws_ >> (8 * kLanes);
    }
    fetching_.tick(noise_read_.enable);
    const unsigned coefficient = next_ * kLanes;
    noise_read_.enable = taken && recipe_.noise != Noise::kNone && coefficient % kDrawsInWord == 0;
    noise_read_.address = noise_word(Config::kMaxDegree, area_, coefficient);
  }

  Line emitted(const LineWords<Config>& results) const {
    Line line;
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      Slots::add(line.word[lane / Slots::kInWord], lane, only_if(emits_, results[lane]));
    }
    return line;
  }

  Recipe<kW> recipe_;
  Bit emits_, area_, coding_, reads_message_, working_;
  std::array<Bit, kPolynomials> targets_, updates_;
  FaultCode fault_;
  LineNumber next_, written_, other_fixed_, other_first_;
  Bits<bits_for(kQueueDepth - 1)> unsent_;
  Delay<Bit, kResultAge> taken_;
  Delay<Line, kLaneAge - 1> lines_;
  LineWords<Config> line_;
  Delay<std::array<LineAccess<Config>, kPolynomials>, kLaneAge - kLineLatency> reads_;
  scratchpad::WordRead noise_read_;
  Delay<Bit, scratchpad::kReadLatency> fetching_;
  Bits<64> draws_;
  RamQueue<128, kQueueDepth> queue_;
  Coder<Config> coder_;
};

}  // namespace ntt
}  // namespace fulgurite
