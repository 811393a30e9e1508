// Joins each of the Framer's entries to its block from the ring, and feeds GHASH and the output.
//
// Three stages move together: join, hash, and send. Of the ring's blocks only key stream is sent,
// and only within the text. A decryption sends a verdict, never the tag that would have been right.
#pragma once

#include "../common/select.hpp"
#include "../common/skid.hpp"
#include "collector.hpp"
#include "gcm_ports.hpp"
#include "ghash.hpp"

namespace fulgurite {
namespace aes {

class Sealer {
 public:
  bool advances() const { return lines_.ready() && !awaiting_key_; }
  const Stream<Line>& lines() const { return lines_.head(); }
  bool has_pre_counter() const { return advances() && sent_.is(kMakePreCounter); }

  Ghash::In hashing() const {
    const bool moves = advances() && hashed_.valid;
    const bool is_key = hashed_.treatment == kMakeHashKey;
    const bool is_block = !is_key && hashed_.treatment != kPass;
    return {{Bit(moves && is_key), block_}, {Bit(moves && is_block), block_}, first_};
  }

  // `entry` is that of the block which came a step before.
  void tick(const Stream<Block>& block, const Entry& entry, const Ghash::Out& hash, bool pop) {
    const bool advance = advances();
    const Ghash::In given = hashing();
    lines_.tick({Bit(advance && sent_.valid && sent_.treatment < kHashLengths), result(hash)}, pop);
    awaiting_key_ = given.key.valid || (awaiting_key_ && !hash.ready);
    if (given.key.valid || given.block.valid) first_ = ends_a_hash(hashed_.treatment);
    if (!advance) return;
    sent_ = hashed_;
    join(entry);
    joined_ = block;
  }

 private:
  struct Slot {
    Bit valid;
    Bits<4> treatment;
    Line line;

    bool is(unsigned wanted) const { return valid && treatment == wanted; }
  };

  static bool is_tag(unsigned treatment) { return treatment == kMakeTag || treatment == kCheckTag; }

  static bool ends_a_hash(unsigned treatment) {
    return is_tag(treatment) || treatment == kMakeHashKey || treatment == kMakePreCounter;
  }

  void join(const Entry& entry) {
    hashed_.valid = joined_.valid;
    if (!joined_.valid) return;
    const unsigned treatment = entry.treatment;
    const bool turns_line = treatment == kEncrypt || treatment == kDecrypt;
    const bool hashes_block =
        treatment == kEncrypt || treatment == kMakeHashKey || is_tag(treatment);
    hashed_.treatment = treatment;
    hashed_.line = entry.line ^ keep_bytes(joined_.data, turns_line ? entry.strobes : 0U);
    block_ = keep_bytes(entry.line ^ choose(hashes_block, joined_.data, Block{}), entry.strobes);
  }

  Line result(const Ghash::Out& hash) const {
    if (sent_.treatment == kMakeTag) return hash.sum;
    const bool right = (hash.sum.word[0] | hash.sum.word[1]) == 0;
    return choose(sent_.treatment == kCheckTag, make_block(right, 0), sent_.line);
  }

  Stream<Block> joined_;
  Slot hashed_;
  Block block_;  // what `hashed_` gives GHASH
  Slot sent_;
  Bit first_;
  Bit awaiting_key_;
  Skid<Line> lines_;
};

// The Collector, with a Sealer behind it.
class GcmCollector {
 public:
  struct In {
    Collector::In ring;
    Bit chosen;
    Entry::Word entry;
    Ghash::Out hash;
    FULGURITE_PINS(ring, chosen, entry, hash)
  };
  struct Out {
    Collector::Out ring;
    RamRead<kEntryDepth> entry_read;
    Ghash::In hash;
    Bit has_pre_counter;  // in GHASH's sum
    FULGURITE_PINS(ring, entry_read, hash, has_pre_counter)
  };

  Out outputs() const {
    Out out{ring_.outputs(),
            {Bit(takes_block()), next_entry_},
            sealer_.hashing(),
            Bit(sealer_.has_pre_counter())};
    if (chosen_) out.ring.lines = sealer_.lines();
    return out;
  }

  void tick(const In& in) {
    const Stream<Block> block{Bit(takes_block()), ring_.outputs().lines.data};
    Collector::In collected = in.ring;
    if (chosen_) collected.lines_ready = sealer_.advances();
    ring_.tick(collected);
    sealer_.tick(block, Entry::unpacked(in.entry), in.hash, in.ring.lines_ready);
    next_entry_ += block.valid;
    chosen_ = in.chosen;
  }

 private:
  bool takes_block() const { return chosen_ && ring_.outputs().lines.valid && sealer_.advances(); }

  Collector ring_;
  Sealer sealer_;
  Bits<bits_for(kEntryDepth - 1)> next_entry_;
  Bit chosen_;
};

}  // namespace aes
}  // namespace fulgurite
