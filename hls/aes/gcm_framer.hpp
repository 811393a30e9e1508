// Walks through GCM's packets. Each step gives the ring a counter block, and the Sealer an entry.
#pragma once

#include "../common/select.hpp"
#include "feeder.hpp"
#include "gcm_ports.hpp"

namespace fulgurite {
namespace aes {

class Framer {
 public:
  bool takes_line() const { return step_ >= kHeader && step_ <= kTag; }
  bool refused() const { return step_ == kRefused; }

  // A step that takes no line still waits for the next, so none outlasts its command.
  bool can_step(bool has_line) const {
    return step_ == kHashKey || (has_line && step_ != kAwaitPreCounter && step_ != kRefused);
  }

  Block counter() const {
    return with_count(pre_counter_, step_ == kText ? count_ + 1 : count_of(pre_counter_));
  }

  Entry entry(const Line& line, const GcmJob& job) const {
    Entry made{own_line(), Bits<16>(low_mask(16)), Bits<4>(treatment(job))};
    if (takes_line() && made.treatment != kMakeTag) made.line = line;
    if (in_field() && bytes_left_ < kLineBytes) made.strobes = ~(~0U << (bytes_left_ % kLineBytes));
    return made;
  }

  // H is the cipher of a counter block of zeros.
  void start() {
    step_ = kHashKey;
    pre_counter_ = {};
  }

  void step(const Line& line) {
    const unsigned step = step_;
    if (step == kHeader) {
      read_header(line);
    } else if (in_field() && bytes_left_ > kLineBytes) {
      bytes_left_ -= kLineBytes;
    } else if (step == kNonce && usual_nonce_) {
      take_pre_counter(usual_pre_counter(line));
    } else if (step == kAssociated) {
      enter_text();
    } else {
      step_ = step_after(step);
    }
    if (step == kText) count_ += 1;
  }

  void take_pre_counter(const Block& pre_counter) {
    pre_counter_ = pre_counter;
    count_ = count_of(pre_counter);
    step_ = kAssociated;
    bytes_left_ = associated_bytes_;
    if (associated_bytes_ == 0) enter_text();
  }

 private:
  static constexpr unsigned kLineBytes = 16;

  enum Step : unsigned {
    kHashKey,
    kHeader,
    kNonce,
    kAssociated,
    kText,
    kTag,
    kLengths,  // between the text and the tag
    kNonceLengths,
    kPreCounter,
    kAwaitPreCounter,
    kRefused,
  };

  static unsigned step_after(unsigned step) {
    unsigned next = kHeader;
    if (step == kNonce) next = kNonceLengths;
    if (step == kNonceLengths) next = kPreCounter;
    if (step == kPreCounter) next = kAwaitPreCounter;
    if (step == kText) next = kLengths;
    if (step == kLengths) next = kTag;
    return next;
  }

  bool in_field() const { return step_ == kNonce || step_ == kAssociated || step_ == kText; }

  unsigned treatment(const GcmJob& job) const {
    unsigned chosen = kAuthenticate;
    if (step_ == kHashKey) chosen = kMakeHashKey;
    if (step_ == kHeader || (step_ == kNonce && usual_nonce_)) chosen = kPass;
    if (step_ == kText && !job.check_only) chosen = job.decrypt ? kDecrypt : kEncrypt;
    if (step_ == kTag) chosen = job.decrypt ? kCheckTag : kMakeTag;
    if (step_ == kLengths || step_ == kNonceLengths) chosen = kHashLengths;
    if (step_ == kPreCounter) chosen = kMakePreCounter;
    return chosen;
  }

  Line own_line() const {
    if (step_ == kLengths) return lengths_block(associated_bytes_, text_bytes_);
    if (step_ == kNonceLengths) return lengths_block(0, nonce_bytes_);
    return {};
  }

  void read_header(const Line& line) {
    nonce_bytes_ = line.field<0, 32>();
    associated_bytes_ = line.field<32, 32>();
    text_bytes_ = line.field<64, 32>();
    usual_nonce_ = nonce_bytes_ == kUsualNonceBytes;
    bytes_left_ = nonce_bytes_;
    // With no nonce J0 would be zero, and an empty packet's tag would be H.
    step_ = nonce_bytes_ == 0 ? kRefused : kNonce;
  }

  void enter_text() {
    step_ = text_bytes_ == 0 ? kLengths : kText;
    bytes_left_ = text_bytes_;
  }

  Bits<4> step_;
  Bits<32> nonce_bytes_;
  Bits<32> associated_bytes_;
  Bits<32> text_bytes_;
  Bits<32> bytes_left_;  // of the field that is passing
  Bit usual_nonce_;
  Block pre_counter_;  // J0
  Bits<32> count_;     // of the last block of text
};

// The Feeder, with a Framer before it.
class GcmFeeder {
 public:
  struct In {
    Feeder::In ring;
    GcmJob gcm;
    Stream<Block> pre_counter;
    FULGURITE_PINS(ring, gcm, pre_counter)
  };
  struct Out {
    Feeder::Out ring;
    EntryWrite entry;
    FaultCode fault;
    FULGURITE_PINS(ring, entry, fault)
  };

  Out outputs() const {
    Out out{ring_.outputs(), entry_, FaultCode()};
    if (chosen_ && !framer_.takes_line()) out.ring.lines_ready = false;
    if (framer_.refused()) out.fault = platform::Fault::kBadCommand;
    return out;
  }

  void tick(const In& in) {
    const Stream<Line>& lines = in.ring.lines;
    const bool go = chosen_ && ring_.outputs().lines_ready && framer_.can_step(lines.valid);
    Feeder::In fed = in.ring;
    if (chosen_) fed.lines = {Bit(go), framer_.counter()};
    ring_.tick(fed);

    if (entry_.strobes != 0) entry_.address += 1;
    entry_.strobes = go ? low_mask(24) : 0;
    if (go) {
      entry_.data = framer_.entry(lines.data, in.gcm).packed();
      framer_.step(lines.data);
    }
    if (in.pre_counter.valid) framer_.take_pre_counter(in.pre_counter.data);
    if (in.ring.start && in.gcm.chosen && !in.gcm.resume) framer_.start();
    chosen_ = in.gcm.chosen;
  }

 private:
  Feeder ring_;
  Framer framer_;
  EntryWrite entry_;
  Bit chosen_;
};

}  // namespace aes
}  // namespace fulgurite
