// Runs a command: puts the headers, the block's body and the checksum in order, and packs them.
//
// It writes the block with fixed codes. If that is longer than a stored block, it starts again and
// stores it. An empty stored block brings any coded block but the last to a byte boundary.
#pragma once

#include "adler32.hpp"
#include "common/select.hpp"
#include "layout.hpp"
#include "packer.hpp"
#include "platform/ports.hpp"

namespace fulgurite {
namespace deflate {

template <unsigned ScratchpadBytes>
class Framer {
 public:
  struct In {
    Dispatch command;
    Pair pair;
    Body coded, copied;
    FULGURITE_PINS(command, pair, coded, copied)
  };
  struct Out {
    Scan scan;
    scratchpad::WordWrite write;
    Bit done;
    FaultCode fault;
    FULGURITE_PINS(scan, write, done, fault)
  };

  Out outputs() const {
    const Scan scan{Bit(phase_ == kSeek), stores_, scratchpad::WordAddress(job_.source / 8),
                    job_.length};
    return {scan, packer_.write(), done_, fault_};
  }

  void tick(const In& in) {
    const Code<64> code = code_;
    const Stream<ByteAddress> seek = seek_;
    done_ = phase_ == kDrain && code.count == 0 && packer_.idle();
    code_ = next_code(in);
    seek_ = {Bit(phase_ == kSeek || phase_ == kSeekReceipt),
             choose(phase_ == kSeek, job_.destination, job_.receipt)};
    if (phase_ == kSeekReceipt) end_ = packer_.position() / 8;
    if (phase_ == kCheck) fault_ = check();

    const bool opens = phase_ == kOpen;
    advance(in);
    spare_ = opens ? allowance() : spare_ - code.count;
    packer_.tick(code, seek);
    checksum_.tick(in.pair);
    if (in.command.is(Compress::kOpcode)) {
      job_ = Compress::decode(in.command.words);
      checksum_.start(job_.checksum);
      stores_ = false;
      phase_ = kCheck;
    }
  }

 private:
  // They follow each other in this order.
  enum Phase {
    kIdle,
    kCheck,
    kSeek,
    kHeader,
    kOpen,
    kBody,
    kClose,
    kTrailer,
    kFlush,
    kSeekReceipt,
    kReceipt,
    kDrain
  };

  static constexpr unsigned kSlackBytes = 24;
  static constexpr unsigned kZlibHeader = 0x0178;  // a window of at most 32 KiB, fastest level
  static constexpr unsigned kEmptyLengths = 0xffff0000;  // LEN and NLEN
  static constexpr unsigned kFixedCodes = 1 << 1;        // BTYPE, above BFINAL
  static constexpr unsigned kTypeBits = 3;
  static constexpr unsigned kEndOfBlockBits = 7;
  static constexpr unsigned kStoredHeaderBits = 40;

  static Code<64> code_of(std::uint64_t bits, unsigned count) {
    return {Bits<64>(bits), Bits<7>(count)};
  }

  unsigned check() const {
    if (job_.source % 8 != 0 || job_.receipt % 8 != 0) return platform::Fault::kBadCommand;
    const bool inside = job_.source + job_.length <= ScratchpadBytes &&
                        job_.destination + job_.length <= ScratchpadBytes - kSlackBytes &&
                        job_.receipt < ScratchpadBytes;
    return inside ? platform::Fault::kNone : platform::Fault::kLocalAddress;
  }

  // The zeros after the body: its end, and the start of the empty stored block.
  unsigned closing_bits() const { return kEndOfBlockBits + (job_.last ? 0 : kTypeBits); }

  // The bits that a coded block may take before those, and be no longer than a stored one.
  unsigned allowance() const {
    return 8 * job_.length + kStoredHeaderBits - closing_bits() - (job_.last ? 0 : 32);
  }

  bool has_grown() const { return !stores_ && spare_.as_signed() < 0; }

  Code<64> next_code(const In& in) const {
    if (phase_ == kHeader && job_.header) return code_of(kZlibHeader, 16);
    if (phase_ == kOpen && !stores_) return code_of(job_.last | kFixedCodes, kTypeBits);
    if (phase_ == kOpen) {
      const std::uint64_t lengths = job_.length | ~job_.length << 16;
      return code_of(job_.last | lengths << 8, kStoredHeaderBits);
    }
    if (phase_ == kBody && !has_grown()) return choose(stores_, in.copied.code, in.coded.code);
    if (phase_ == kClose && !stores_ && !has_grown()) {
      return code_of(0, closing_bits() + Bits<3>(-(packer_.position() + closing_bits())));
    }
    if (phase_ == kTrailer && !job_.last && !stores_) return code_of(kEmptyLengths, 32);
    if (phase_ == kTrailer && job_.last && job_.trailer) {
      const std::uint32_t sum = checksum_.value();
      return code_of(sum >> 24 | (sum >> 8 & 0xff00) | (sum & 0xff00) << 8 | sum << 24, 32);
    }
    if (phase_ == kFlush) return code_of(0, 64);
    if (phase_ == kReceipt) return code_of(end_ | std::uint64_t{checksum_.value()} << 32, 64);
    return {};
  }

  void advance(const In& in) {
    const bool body_ends = job_.length == 0 || in.coded.ends || in.copied.ends;
    if (phase_ == kClose && has_grown()) {
      stores_ = true;
      phase_ = kSeek;
    } else if (done_ || fault_ != 0) {
      phase_ = kIdle;
    } else if (phase_ != kIdle && phase_ != kDrain && (phase_ != kBody || body_ends)) {
      phase_ += 1;
    }
  }

  Compress job_;
  Bits<4> phase_;
  Bit stores_, done_;
  FaultCode fault_;
  Bits<21> spare_;  // of the allowance; once it is negative, no more is written
  Code<64> code_;
  Stream<ByteAddress> seek_;
  Bits<scratchpad::kWindowBits> end_;
  Adler32 checksum_;
  Packer packer_;
};

}  // namespace deflate
}  // namespace fulgurite
