// Runs the butterflies' commands: issues a step a clock, and follows each down the pipeline.
#pragma once

#include <array>

#include "../common/select.hpp"
#include "../platform/ports.hpp"
#include "butterfly.hpp"
#include "layout.hpp"
#include "stage_walker.hpp"
#include "table_walker.hpp"

namespace fulgurite {
namespace ntt {

template <class Config>
class Sequencer {
  static constexpr int kW = Config::kWordBits;
  static constexpr int kResultLatency = kOperandLatency + Butterfly<kW>::kLatency;
  static constexpr int kLoop = kResultLatency + 2;  // through Scatter and into the RAM

 public:
  struct In {
    Dispatch command;
    Bits<kW> first_sum;
    Bit borrowed;  // by the FFT, which needs a modulus of zero
    FULGURITE_PINS(command, first_sum, borrowed)
  };
  struct Out {
    Job<kW> job;
    Bits<kW> factor;
    std::array<RowAccess<Config>, kPolynomials> reads;
    Step<Config> fetched, finished;  // whose rows leave the RAMs, and the butterflies
    Bit lent, idle, done;
    FaultCode fault;
    FULGURITE_PINS(job, factor, reads, fetched, finished, lent, idle, done, fault)
  };

  Out outputs() const {
    return {job_,
            table_.factor(),
            {read(0), read(1)},
            steps_.template aged<kFetchLatency>(),
            steps_.aged(),
            lent_,
            Bit(!active_ && !lent_),
            done_,
            fault_};
  }

  void tick(const In& in) {
    const Step<Config> finished = steps_.aged();
    done_ = finished.last || (finished.squares && table_.at_last_bit());
    if (done_) active_ = false;

    steps_.tick(issued_);
    const Step<Config> of_table = table_.tick({finished.squares, in.first_sum});
    issued_ = choose(tabulating_, of_table, stages_.tick(job_.inverse));

    lent_ = Config::kEncodes && in.borrowed;
    if (lent_) job_ = {};

    const bool tabulates = in.command.is(Tabulate::kOpcode);
    if (tabulates || in.command.is(Transform::kOpcode)) start(in.command.words, tabulates);
  }

 private:
  RowAccess<Config> read(unsigned polynomial) const {
    return {Bit(issued_.transforms && job_.polynomial == polynomial), issued_.rows};
  }

  // Both commands have their degree and their prime at the same bits.
  void start(const Wide<512>& words, bool tabulates) {
    const Transform command = Transform::decode(words);
    job_ = {Bits<kW>(command.modulus), command.polynomial, Bit(command.inverse && !tabulates)};
    tabulating_ = tabulates;
    active_ = true;
    if (tabulates) {
      table_.start(Tabulate::decode(words));
    } else {
      stages_.start(command.log_degree, command.more, command.inverse);
    }
    if (command.log_degree < kLeastLogTransform || command.log_degree > Config::kMaxLogDegree ||
        command.more << command.log_degree >= Config::kMaxDegree ||
        !is_modulus<kW>(command.modulus)) {
      fault_ = platform::Fault::kBadCommand;
    }
  }

  Job<kW> job_;
  Bit tabulating_, lent_, active_, done_;
  FaultCode fault_;
  TableWalker<Config> table_;
  StageWalker<Config, kLoop> stages_;
  Step<Config> issued_;
  Delay<Step<Config>, kResultLatency> steps_;
};

}  // namespace ntt
}  // namespace fulgurite
