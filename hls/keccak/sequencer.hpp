// Steps through a job's program, a phase every two clocks at best.
//
// After a phase that reports it waits for the Packer. A bad tag never reports, so nothing follows.
#pragma once

#include "programs.hpp"

namespace fulgurite {
namespace keccak {

class Sequencer {
 public:
  struct In {
    Job job;
    Bit phase_ready, reported;
    FULGURITE_PINS(job, phase_ready, reported)
  };
  struct Out {
    Stream<Phase> phase;
    Bit finished;
    FULGURITE_PINS(phase, finished)
  };

  Out outputs() const { return {phase_, finished_}; }

  void tick(const In& in) {
    const bool stopped = static_cast<Step>(+step_.data) == Step::kStop;
    finished_ = step_.valid && stopped && !waiting_;

    if (phase_.valid) {
      phase_.valid = !in.phase_ready;
    } else if (step_.valid && !stopped && !waiting_) {
      phase_ = {Bit(true), phase_of(static_cast<Step>(+step_.data), in.job)};
      waiting_ = phase_.data.reports;
      step_.valid = false;
      return;
    }
    if (in.reported) waiting_ = false;
    if (!step_.valid) {
      step_ = {Bit(true), StepCode(static_cast<unsigned>(kSteps[in.job.program][next_]))};
      advance(in.job);
    }
  }

 private:
  using StepCode = Bits<6>;

  void advance(const Job& job) {
    const Loop loop = loop_of(job.program);
    const bool forks = next_ == loop.first - 1 || next_ == loop.end - 1;
    next_ = !forks ? next_ + 1 : repeats_ != job.more_messages ? loop.first : loop.end;
    if (forks) repeats_ += 1;
  }

  Bits<bits_for(kMostSteps - 1)> next_;
  MessageCount repeats_;
  Stream<StepCode> step_;
  Stream<Phase> phase_;
  Bit waiting_, finished_;
};

}  // namespace keccak
}  // namespace fulgurite
