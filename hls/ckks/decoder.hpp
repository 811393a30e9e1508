// Takes the sampler's commands, checks them and their keys, and lets one job's modules out of
// reset.
#pragma once

#include "../ntt/config.hpp"
#include "../platform/ports.hpp"
#include "layout.hpp"

namespace fulgurite {
namespace ckks {

template <unsigned MaxDegree>
class Decoder {
 public:
  struct In {
    Dispatch command;
    Bits<3> key_kind;
    Bit sampled, hashed, expanding;
    FULGURITE_PINS(command, key_kind, sampled, hashed, expanding)
  };
  struct Out {
    KeySlotIndex slot;
    Bits<32> label;
    Bits<4> log_degree;
    Bit area, uniform;
    Bit no_core, no_seeder, no_sampler;
    Bit done;
    FaultCode fault;
    FULGURITE_PINS(slot, label, log_degree, area, uniform, no_core, no_seeder, no_sampler, done,
                   fault)
  };

  Out outputs() const {
    return {job_.key_slot,  job_.label,    job_.log_degree, job_.area, uniform_,
            Bit(!working_), Bit(!seeded_), Bit(!sampling_), done_,     fault_};
  }

  void tick(const In& in) {
    seeded_ = keyed_ && (!uniform_ || in.expanding);
    sampling_ = keyed_ && !uniform_;
    working_ = seeded_ || hashing_;
    done_ = in.sampled || in.hashed || (key_shown_ && uniform_);
    if (in.sampled) keyed_ = false;
    if (in.hashed) hashing_ = false;

    if (key_shown_) {
      keyed_ = in.key_kind == platform::KeyKind::kSeed;
      if (!keyed_) fault_ = platform::Fault::kBadKey;
    }
    key_shown_ = key_asked_;
    key_asked_ = in.command.is(Sample::kOpcode) || in.command.is(Expand::kOpcode);
    if (key_asked_) start(in.command);
    if (in.command.is(Digest::kOpcode)) {
      hashing_ = true;
      keyed_ = seeded_ = working_ = Bit(false);
    }
  }

 private:
  // Both keyed commands have their degree, slot and label at the same bits.
  void start(const Dispatch& command) {
    job_ = Sample::decode(command.words);
    uniform_ = command.is(Expand::kOpcode);
    keyed_ = false;
    if (job_.log_degree < ntt::kLeastLogDegree || job_.log_degree > bits_for(MaxDegree - 1)) {
      fault_ = platform::Fault::kBadCommand;
    }
  }

  Sample job_;
  Bit key_asked_, key_shown_, keyed_, uniform_, hashing_;
  Bit working_, seeded_, sampling_, done_;
  FaultCode fault_;
};

}  // namespace ckks
}  // namespace fulgurite
