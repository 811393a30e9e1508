// The block `sha3`: a message in, its SHA-3 digest (FIPS 202) out, on streams of 64 bits.
//
//   beats -> Padder -> blocks -> Sponge -> results
//
// The Padder gathers a block while the one before it is permuted, a round a clock.
// Rate: 24 clocks a block, and 2 more a message.
#pragma once

#include <array>

#include "../common/select.hpp"
#include "../keccak/datapath.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace ip {
namespace sha3 {

constexpr int kLaneBits = 64;

template <int DigestBits>
struct Block {
  static constexpr int kLanes = keccak::kLanes - 2 * DigestBits / kLaneBits;

  std::array<Bits<kLaneBits>, kLanes> lanes;
  Bit last;
  Bit bad;
  FULGURITE_PINS(lanes, last, bad)
};

template <int DigestBits>
class Padder {
 public:
  struct In {
    Stream<Beat<kLaneBits>> beats;
    Bit blocks_ready;
    FULGURITE_PINS(beats, blocks_ready)
  };
  struct Out {
    Bit beats_ready;
    Stream<Block<DigestBits>> blocks;
    FULGURITE_PINS(beats_ready, blocks)
  };

  Out outputs() const { return {Bit(!block_.valid && !ended_), block_}; }

  void tick(const In& in) {
    if (block_.valid) {
      block_.valid = !in.blocks_ready;
    } else if (ended_) {
      gather(0, owes_suffix_ ? kSuffix : 0, true);
      owes_suffix_ = false;
    } else if (in.beats.valid) {
      const Beat<kLaneBits>& beat = in.beats.data;
      const bool full = beat.keep.bit(7);
      const std::uint64_t after_the_end = byte_mask((beat.keep << 1 | 1U) & ~beat.keep);
      ended_ = beat.last;
      owes_suffix_ = full;
      block_.data.bad = beat.bad;
      gather(beat.data.word[0], after_the_end & (0x0101010101010101ULL * kSuffix), !full);
    }
  }

 private:
  static constexpr int kLanes = Block<DigestBits>::kLanes;
  static constexpr std::uint64_t kSuffix = 0x06;  // SHA-3's two bits, and the padding's first

  void gather(std::uint64_t bytes, std::uint64_t suffix, bool padded) {
    const bool fills = gathered_ == kLanes - 1;
    auto& lanes = block_.data.lanes;
    for (int i = 0; i + 1 < kLanes; ++i) lanes[i] = lanes[i + 1];
    lanes.back() = bytes | suffix | std::uint64_t{fills && padded} << 63;
    gathered_ = fills ? 0 : gathered_ + 1;
    block_.valid = fills;
    block_.data.last = padded;
    if (fills && padded) ended_ = false;
  }

  Stream<Block<DigestBits>> block_;
  Bits<5> gathered_;
  Bit ended_, owes_suffix_;
};

template <int DigestBits>
class Sponge {
 public:
  struct In {
    Stream<Block<DigestBits>> blocks;
    Bit results_ready;
    FULGURITE_PINS(blocks, results_ready)
  };
  struct Out {
    Bit blocks_ready;
    Stream<Beat<kLaneBits>> results;
    FULGURITE_PINS(blocks_ready, results)
  };

  Out outputs() const {
    const bool last = unsent_ == 1;
    const Bits<8> keep(last ? 0xffU >> (-DigestBits / 8 & 7) : 0xffU);
    return {Bit(!permuting_), {Bit(unsent_ != 0), {{{digest_[0]}}, keep, Bit(last), digest_bad_}}};
  }

  void tick(const In& in) {
    const bool done = permuting_ && rounds_left_ == 0;
    if (unsent_ != 0 && in.results_ready) send();
    if (!done) {
      if (permuting_ || in.blocks.valid) step(in.blocks.data);
    } else if (!sending_) {
      squeeze();
    }
    sending_ = unsent_ != 0;
  }

 private:
  static constexpr int kDigestLanes = (DigestBits + kLaneBits - 1) / kLaneBits;

  // A permutation's last round waits for the next block and adds it. A first block is added in the
  // same way, as a round with no constant leaves a state of zeros alone.
  void step(const Block<DigestBits>& block) {
    state_ = keccak::next_rounds(state_, rounds_left_, 1);
    if (permuting_) {
      permuting_ = closing_ || rounds_left_ > 2;
      rounds_left_ -= 1;
      return;
    }
    for (int i = 0; i < Block<DigestBits>::kLanes; ++i) state_[i] = state_[i] ^ block.lanes[i];
    rounds_left_ = keccak::full_rounds(kLaneBits);
    permuting_ = true;
    closing_ = block.last;
    bad_ = block.bad;
  }

  void squeeze() {
    for (int i = 0; i < kDigestLanes; ++i) digest_[i] = state_[i];
    unsent_ = kDigestLanes;
    digest_bad_ = bad_;
    state_ = {};
    permuting_ = false;
  }

  void send() {
    for (int i = 0; i + 1 < kDigestLanes; ++i) digest_[i] = digest_[i + 1];
    unsent_ -= 1;
  }

  keccak::State<kLaneBits> state_;
  Bits<5> rounds_left_;
  Bit permuting_;  // and so taking no block
  Bit closing_, bad_;
  std::array<Bits<kLaneBits>, kDigestLanes> digest_;
  Bits<4> unsent_;
  Bit sending_, digest_bad_;
};

}  // namespace sha3
}  // namespace ip
}  // namespace fulgurite
