// Each mode as a list of steps, and each step as a phase. See docs/reference/formats.md.
#pragma once

#include "ports.hpp"

namespace fulgurite {
namespace keccak {

enum class Step : std::uint8_t {
  kStop,
  // The plain sponge.
  kStartSponge,
  kAbsorbMessage,
  kSqueezeOutput,
  kEndSponge,
  kGatherMessage,
  kAddGathered,
  // Both keyed modes.
  kClearBoth,
  kAbsorbAssociated,
  kDelimit,
  kEncryptAndAbsorb,
  kAbsorbCiphertext,
  kAddStream,
  kWriteTag,
  kCheckTag,
  kEndKeyed,
  // The sponge cipher.
  kKeyBoth,
  kNonceBoth,
  kStartStream,
  kStartMac,
  kStartMask,
  kDecryptAndMask,
  kAddMask,
  // ISAP.
  kNonceForMac,
  kStartHash,
  kHoldHash,
  kClearStream,
  kKeyStream,
  kStartStreamKey,
  kRekeyWithNonce,
  kClearTail,
  kInsertNonce,
  kStartMacKey,
  kRekeyWithHash,
  kInsertMacKey,
  // KMAC.
  kAbsorbHead,
  kBeginKey,
  kFirstLow,
  kFirstHigh,
  kFirstRest,
  kSecondLow,
  kSecondHigh,
  kSecondRest,
  kAbsorbUnpadded,
  kAbsorbTrailer,
  kEndKmac,
};

constexpr unsigned kMostSteps = 32;

// The steps from `first` to before `end` run once for each message but the first.
struct Loop {
  unsigned first, end;
};
constexpr Loop loop_of(unsigned program) {
  return program == kShortBatch ? Loop{3, 7} : program == kLongBatch ? Loop{2, 5} : Loop{0, 0};
}

// clang-format off
constexpr Step kSteps[16][kMostSteps] = {
    // kSponge
    {Step::kStartSponge, Step::kAbsorbMessage, Step::kSqueezeOutput, Step::kEndSponge},
    // kShortBatch: a message gathers while the one before it is permuted.
    {Step::kGatherMessage, Step::kStartSponge, Step::kAddGathered,
     Step::kGatherMessage, Step::kSqueezeOutput, Step::kStartSponge, Step::kAddGathered,
     Step::kSqueezeOutput, Step::kEndSponge},
    // kLongBatch
    {Step::kStartSponge, Step::kAbsorbMessage,
     Step::kSqueezeOutput, Step::kStartSponge, Step::kAbsorbMessage,
     Step::kSqueezeOutput, Step::kEndSponge},
    // kCrypt
    {Step::kClearBoth, Step::kKeyBoth, Step::kNonceBoth, Step::kStartStream,
     Step::kAddStream, Step::kEndKeyed},
    // kSeal
    {Step::kClearBoth, Step::kKeyBoth, Step::kNonceBoth, Step::kStartMac, Step::kStartStream,
     Step::kAbsorbAssociated, Step::kDelimit, Step::kEncryptAndAbsorb,
     Step::kWriteTag, Step::kEndKeyed},
    // kOpen
    {Step::kClearBoth, Step::kKeyBoth, Step::kNonceBoth, Step::kStartMac, Step::kStartStream,
     Step::kAbsorbAssociated, Step::kDelimit, Step::kAbsorbCiphertext,
     Step::kCheckTag, Step::kAddStream, Step::kEndKeyed},
    // kOpenMasked
    {Step::kClearBoth, Step::kKeyBoth, Step::kNonceBoth,
     Step::kStartMac, Step::kStartStream, Step::kStartMask,
     Step::kAbsorbAssociated, Step::kDelimit, Step::kDecryptAndMask,
     Step::kCheckTag, Step::kEndKeyed},
    // kUnmask
    {Step::kClearBoth, Step::kKeyBoth, Step::kNonceBoth, Step::kStartMask,
     Step::kAddMask, Step::kEndKeyed},
    // kIsapSeal
    {Step::kClearBoth, Step::kNonceForMac, Step::kStartHash,
     Step::kKeyStream, Step::kStartStreamKey, Step::kRekeyWithNonce,
     Step::kClearTail, Step::kInsertNonce,
     Step::kAbsorbAssociated, Step::kDelimit, Step::kEncryptAndAbsorb, Step::kHoldHash,
     Step::kClearStream, Step::kKeyStream, Step::kStartMacKey, Step::kRekeyWithHash,
     Step::kInsertMacKey, Step::kWriteTag, Step::kEndKeyed},
    // kIsapOpen
    {Step::kClearBoth, Step::kNonceForMac, Step::kStartHash,
     Step::kAbsorbAssociated, Step::kDelimit, Step::kAbsorbCiphertext, Step::kHoldHash,
     Step::kKeyStream, Step::kStartMacKey, Step::kRekeyWithHash,
     Step::kInsertMacKey, Step::kCheckTag,
     Step::kClearStream, Step::kKeyStream, Step::kStartStreamKey, Step::kRekeyWithNonce,
     Step::kClearTail, Step::kInsertNonce, Step::kAddStream, Step::kEndKeyed},
    // kKmac: a partial block is added and not permuted, so the next phase can complete it.
    {Step::kStartSponge, Step::kAbsorbHead,
     Step::kBeginKey, Step::kFirstLow, Step::kFirstHigh, Step::kFirstRest, Step::kAddGathered,
     Step::kAbsorbUnpadded, Step::kAbsorbTrailer, Step::kSqueezeOutput, Step::kEndKmac},
    // kLongKeyKmac
    {Step::kStartSponge, Step::kAbsorbHead,
     Step::kBeginKey, Step::kFirstLow, Step::kFirstHigh, Step::kFirstRest,
     Step::kSecondLow, Step::kSecondHigh, Step::kSecondRest, Step::kAddGathered,
     Step::kAbsorbUnpadded, Step::kAbsorbTrailer, Step::kSqueezeOutput, Step::kEndKmac},
};
// clang-format on

// Spells out a phase. It begins as one line of zeros that no core touches.
class PhaseOf {
 public:
  explicit PhaseOf(const Job& job) : job_(job) {
    phase_.length = kLineBytes;
    phase_.block_bytes = kLineBytes;
    phase_.key_rounds = job.key_rounds;
  }
  operator Phase() const { return phase_; }

  PhaseOf& from(Source source, unsigned line = 0) {
    phase_.source = source;
    phase_.first_line = line;
    return *this;
  }
  PhaseOf& initial_value(unsigned domain, unsigned line) {
    phase_.domain = domain;
    return from(kInitialValue, line);
  }
  // The last 16 of 50 bytes. They begin two bytes into a line, so this must follow a line of zeros.
  PhaseOf& tail(Source source) {
    phase_.lead = 2;
    phase_.length = 2 + kLineBytes;
    phase_.block_bytes = 2 + kLineBytes;
    return from(source, 2);
  }
  // A KMAC key begins where the head ends, so each line has the end of the one before it in front.
  // No command can leave a byte of a slot out, which would let the others be guessed.
  PhaseOf& key_line(Source source, unsigned line) {
    phase_.lead = job_.associated_length & 7U;
    return from(source, line).sponge(kAbsorb);
  }
  PhaseOf& reporting(bool reports) {
    phase_.reports = reports;
    return *this;
  }
  PhaseOf& blocks(Length length) {
    phase_.length = length;
    phase_.block_bytes = job_.block_bytes;
    phase_.split = job_.split;
    return *this;
  }
  PhaseOf& padded() {
    phase_.suffix = job_.suffix;
    phase_.closes = job_.closes;
    return *this;
  }
  PhaseOf& gathered() {
    phase_.gathers = true;
    return *this;
  }
  PhaseOf& masked() {
    phase_.masks = true;
    return to(kWrite);
  }
  PhaseOf& rekeying(Source source) {
    phase_.block_bytes = 1;
    phase_.split = 3;
    phase_.rekeys = true;
    return from(source).stream(kAbsorb, job_.bit_rounds);
  }

  // The MAC absorbs ciphertext, so to decrypt in one pass the f[400] cores change places.
  PhaseOf& stream(Action action, unsigned rounds = 0) {
    if (job_.masked) return order(kNarrowCore, action, rounds);
    return order(kStreamCore, action, rounds);
  }
  PhaseOf& mac(Action action, unsigned rounds = 0) {
    if (job_.masked) return order(kStreamCore, action, rounds);
    return order(kNarrowCore, action, rounds);
  }
  PhaseOf& mask(Action action, unsigned rounds = 0) {
    return job_.masked ? order(kWideCore, action, rounds) : *this;
  }
  PhaseOf& sponge(Action action, unsigned rounds = 0) {
    if (job_.wide) return order(kWideCore, action, rounds);
    return order(kNarrowCore, action, rounds);
  }

  PhaseOf& to(Sink sink) {
    phase_.sink = sink;
    phase_.reports = sink != kWrite;
    return *this;
  }
  // Fifteen more bytes push out a partial line, and no whole one.
  PhaseOf& ending() {
    to(kWrite);
    phase_.length = kLineBytes - 1;
    phase_.reports = true;
    return *this;
  }

 private:
  PhaseOf& order(unsigned core, Action action, unsigned rounds) {
    phase_.orders[core] = {Bits<3>(action), Bits<4>(0), Rounds(rounds)};
    return *this;
  }

  const Job& job_;
  Phase phase_;
};

// The first byte of an initial value.
enum Domain : unsigned { kMask = 0, kSealedStream = 1, kMac = 2, kBareStream = 3 };
enum IsapDomain : unsigned { kIvA = 1, kIvKa = 2, kIvKe = 3 };

// No state has this line, so absorbing it only ends the block.
constexpr unsigned kNoLine = 15;

// clang-format off
inline Phase phase_of(Step step, const Job& job) {
  const unsigned hash = job.hash_rounds, stream = job.stream_rounds, key = job.key_rounds;
  const unsigned stream_domain = job.program == kCrypt ? kBareStream : kSealedStream;
  const unsigned second = job.second_line;
  PhaseOf p(job);
  switch (step) {
    case Step::kStartSponge:      return p.sponge(job.resume ? kPass : kClear);
    case Step::kAbsorbMessage:    return p.from(kMemory).blocks(job.length).padded().sponge(kAbsorb, hash);
    case Step::kSqueezeOutput:    return p.blocks(job.output_length).sponge(kSqueeze, hash).to(kWrite);
    case Step::kEndSponge:        return p.sponge(kAbsorb).ending();  // waits for the last round
    case Step::kGatherMessage:    return p.from(kMemory).blocks(job.length).padded().sponge(kAbsorb).gathered();
    case Step::kAddGathered:      return p.from(kZeros, kNoLine).sponge(kAbsorb, hash);

    case Step::kClearBoth:        return p.stream(kClear).mac(kClear).mask(kClear);
    case Step::kAbsorbAssociated: return p.from(kMemory).blocks(job.associated_length).padded().mac(kAbsorb, hash);
    case Step::kDelimit:          return p.from(kDelimiter, 3).mac(kAbsorb);
    case Step::kEncryptAndAbsorb: p.stream(kSqueeze, stream).to(kWrite);  // fall through
    case Step::kAbsorbCiphertext: return p.from(kMemory).blocks(job.length).padded().mac(kAbsorb, hash);
    case Step::kAddStream:        return p.from(kMemory).blocks(job.length).stream(kSqueeze, stream).to(kWrite);
    case Step::kWriteTag:         return p.mac(kSqueeze).to(kWrite);
    case Step::kCheckTag:         return p.from(kMemory).mac(kSqueeze).to(kCheck);
    case Step::kEndKeyed:         return p.stream(kClear).mac(kClear).mask(kClear).ending();

    case Step::kKeyBoth:          return p.from(kKey).stream(kAbsorb).mac(kAbsorb).mask(kAbsorb);
    case Step::kNonceBoth:        return p.from(kNonce, 1).stream(kAbsorb).mac(kAbsorb).mask(kAbsorb);
    case Step::kStartStream:      return p.initial_value(stream_domain, 2).stream(kAbsorb, stream);
    case Step::kStartMac:         return p.initial_value(kMac, 2).mac(kAbsorb, hash);
    case Step::kStartMask:        return p.initial_value(kMask, 2).mask(kAbsorb, kMaskRounds);
    case Step::kDecryptAndMask:   p.padded().mac(kAbsorb, hash).stream(kSqueeze, stream);  // fall through
    case Step::kAddMask:          return p.from(kMemory).blocks(job.length).masked();

    case Step::kNonceForMac:      return p.from(kNonce).mac(kAbsorb);
    case Step::kStartHash:        return p.initial_value(kIvA, 1).mac(kAbsorb, hash);
    case Step::kHoldHash:         return p.mac(kSqueeze).to(kHold);
    case Step::kClearStream:      return p.stream(kClear);
    case Step::kKeyStream:        return p.from(kKey).stream(kAbsorb);
    case Step::kStartStreamKey:   return p.initial_value(kIvKe, 1).stream(kAbsorb, key);
    case Step::kRekeyWithNonce:   return p.rekeying(kNonce);
    case Step::kClearTail:        return p.stream(kClearTail);
    case Step::kInsertNonce:      return p.tail(kNonce).stream(kAbsorb, stream);
    case Step::kStartMacKey:      return p.initial_value(kIvKa, 1).stream(kAbsorb, key);
    case Step::kRekeyWithHash:    return p.rekeying(kHeld);
    // The state begins with the hash, so adding hash ^ key leaves the key in its place.
    case Step::kInsertMacKey:     return p.from(kHeld).stream(kSqueeze).mac(kAbsorb, hash);

    case Step::kAbsorbHead:       return p.from(kMemory).blocks(job.associated_length).sponge(kAbsorb, hash);
    case Step::kBeginKey:         return p.from(kZeros);
    case Step::kFirstLow:         return p.key_line(kKey, 0);
    case Step::kFirstHigh:        return p.key_line(kNonce, 1);
    // At this report the Decoder takes the second slot.
    case Step::kFirstRest:        return p.key_line(kZeros, 2).reporting(second != 0);
    case Step::kSecondLow:        return p.key_line(kKey, second);
    case Step::kSecondHigh:       return p.key_line(kNonce, second + 1);
    case Step::kSecondRest:       return p.key_line(kZeros, second + 2);
    case Step::kAbsorbUnpadded:   return p.from(kMemory).blocks(job.length).sponge(kAbsorb, hash);
    case Step::kAbsorbTrailer:    return p.from(kMemory).blocks(Length(job.trailer_length)).padded().sponge(kAbsorb, hash);
    case Step::kEndKmac:          return p.sponge(kClear).ending();
    default:                      return p;
  }
}
// clang-format on

}  // namespace keccak
}  // namespace fulgurite
