// Turns each AES command into a Job and a one-clock `start`, or refuses it with a fault.
#pragma once

#include "layout.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace aes {

class Decoder {
 public:
  struct In {
    Dispatch command;
    FULGURITE_PINS(command)
  };
  struct Out {
    Bit start;
    Job job;
    FaultCode fault;
    FULGURITE_PINS(start, job, fault)
  };

  Out outputs() const { return out_; }

  void tick(const In& in) {
    out_.start = false;
    if (!in.command.valid) return;
    const unsigned mode = mode_of(in.command.opcode());
    if (mode == kOtherCommand) return;

    // Fields of the same meaning lie at the same bits in every command, and Xts has nearly all.
    const Xts fields = Xts::decode(in.command.words);
    out_.job = job_of(mode, fields, Round::decode(in.command.words).last);
    out_.start = is_sound(mode, fields);
    if (!out_.start) out_.fault = platform::Fault::kBadCommand;
  }

  // ECB on as many blocks as come: counts of zero wrap round.
  void start_endless_ecb(unsigned key_slot) {
    out_.start = true;
    out_.job.mode = kEcb;
    out_.job.decrypt = false;
    out_.job.mixes_last = false;
    out_.job.key_slot = key_slot;
    out_.job.rows = 0;
    out_.job.blocks = 0;
    out_.job.tail = 0;
  }

 private:
  static constexpr unsigned kOtherCommand = 7;
  static constexpr unsigned kMaxUnitBlocks = 1U << 20;  // IEEE 1619

  static unsigned mode_of(unsigned opcode) {
    unsigned mode = kOtherCommand;
    if (opcode == Ecb::kOpcode) mode = kEcb;
    if (opcode == Ctr::kOpcode) mode = kCtr;
    if (opcode == Xts::kOpcode) mode = kXts;
    if (opcode == Xex::kOpcode) mode = kXex;
    if (opcode == Round::kOpcode) mode = kSingleRound;
    return mode;
  }

  static bool is_sound(unsigned mode, const Xts& fields) {
    const unsigned whole_blocks = fields.row_bytes >> 4;
    if (mode == kCtr) return true;
    if (mode != kXts && mode != kXex) return (fields.row_bytes & 15U) == 0;
    // With one key, the first mask of XTS would be a ciphertext that an attacker can ask for.
    const bool one_key = mode == kXts && !fields.decrypt && fields.key_slot == fields.tweak_slot;
    return whole_blocks != 0 && whole_blocks <= kMaxUnitBlocks && !one_key;
  }

  static Job job_of(unsigned mode, const Xts& fields, bool last_round) {
    const unsigned tail_bytes = fields.row_bytes & 15U;
    const unsigned extra_blocks = mode == kCtr ? 1U : ~0U;  // a partial block, or one to steal from
    Job job;
    job.mode = mode;
    job.decrypt = fields.decrypt && mode != kCtr;
    job.mixes_last = mode == kSingleRound && !last_round;
    job.key_slot = fields.key_slot;
    job.tweak_slot = mode == kXts ? fields.tweak_slot : fields.key_slot;
    job.rows = fields.rows;
    job.blocks = (fields.row_bytes >> 4) + (tail_bytes != 0 ? extra_blocks : 0);
    job.tail = mode == kCtr ? 0 : ~(~0U << tail_bytes);
    job.operand = fields.tweak;
    job.step = mode == kCtr ? 1U : fields.tweak_step;
    return job;
  }

  Out out_;
};

}  // namespace aes
}  // namespace fulgurite
