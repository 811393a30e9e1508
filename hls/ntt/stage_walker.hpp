// Walks the stages of a transform, a step a clock.
//
// While partners are a row or more apart, a step takes two rows and one twiddle. Closer partners
// lie within two neighbouring rows. There each stage shuffles them so that the next stage's
// partners again face each other, and the last shuffle restores the order. So no unit ever needs
// a crossbar.
//
// Small polynomials that lie one after another share each stage, and so fill the pipeline.
#pragma once

#include "datapath.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace ntt {

// A row can be read again `Loop` clocks after the step that changes it.
template <class Config, int Loop>
class StageWalker {
  static constexpr unsigned kUnits = Config::kUnits;

 public:
  void start(unsigned log_degree, unsigned more, bool inverse) {
    running_ = true;
    last_of_one_ = ones(log_degree) / (2 * kUnits);
    last_step_ = (more << log_degree | ones(log_degree)) / (2 * kUnits);
    log_distance_ = inverse ? 0 : log_degree - 1;
    stages_left_ = log_degree;
  }

  Step<Config> tick(bool inverse) {
    Step<Config> step = current(inverse);
    step.transforms = running_ && pause_ == 0;
    const bool ends_stage = step.transforms && step_ == last_step_;
    step.last = ends_stage && stages_left_ == 1;

    if (pause_ != 0) pause_ -= 1;
    if (ends_stage) pause_ = step.last || lacking_.as_signed() < 0 ? 0 : +lacking_;
    lacking_ = Loop - 1 - last_step_ + lead_;
    lead_ = (1U << log_distance_) / kUnits >> (inverse ? 0 : 1);

    step_ = ends_stage ? 0 : step_ + step.transforms;
    if (ends_stage) {
      running_ = !step.last;
      stages_left_ -= 1;
      log_distance_ += inverse ? 1 : -1;
    }
    return step;
  }

 private:
  using Count = Bits<bits_for(Config::kBankRows - 1)>;

  Step<Config> current(bool inverse) const {
    const unsigned below = ones(log_distance_) / kUnits;
    const unsigned top = (step_ & ~below) << 1 | (step_ & below);
    const unsigned bottom = top | ((below << 1 | 1U) & ~below);

    Step<Config> step;
    step.top_bank = parity(step_);
    step.rows[0] = (step.top_bank ? bottom : top) / kBanks;
    step.rows[1] = (step.top_bank ? top : bottom) / kBanks;
    step.shuffles = log_distance_ < bits_for(kUnits);

    // Butterfly b of a stage takes twiddle (N / 2 + b) / distance. The inverse of that twiddle is
    // minus the one as far from the stage's other end, so one table serves both directions.
    const unsigned last_butterfly = last_of_one_ * kUnits | (kUnits - 1);
    const unsigned butterfly = (step_ & last_of_one_) * kUnits ^ (inverse ? last_butterfly : 0);
    const unsigned half_degree = (last_butterfly << 1) & ~last_butterfly;
    step.twiddle = (half_degree | butterfly) >> log_distance_;
    step.spread = (kUnits - 1) >> log_distance_;
    return step;
  }

  Bit running_;
  Count step_, last_step_, last_of_one_;
  Bits<4> log_distance_, stages_left_;
  // A step of the next stage needs a row from up to `lead_` steps further on in this one. A short
  // stage ends `lacking_` clocks too early for that.
  Bits<Config::kMaxLogDegree> lead_;
  Bits<Config::kMaxLogDegree + 1> lacking_;
  Bits<bits_for(Loop)> pause_;
};

}  // namespace ntt
}  // namespace fulgurite
