// Finds the cores whose data caches have gone stale.
//
// VexRiscv's cache writes through, sees no other's stores, and can only be emptied whole. So a Ram
// keeps a copy of each cache's tags, and a core empties its cache only if a store has hit one.
#pragma once

#include "ports.hpp"

namespace fulgurite {
namespace cluster {

class Snooper {
 public:
  static constexpr int kDepth = 512;  // a block RAM, of which the sets take a quarter

  RamRead<kDepth> ram_read() const { return {looked_up_.stores, Bits<9>(looked_up_.line % kSets)}; }
  const RamWrite<64, kDepth>& ram_write() const { return write_; }

  // The cores that hold the line of the store two clocks ago.
  unsigned hits(Bits<64> tags) const {
    unsigned hits = 0;
    for (unsigned core = 0; core < kMostCores; ++core) {
      const bool holds = Tag(tags >> (kTagBits * core)) == tag();
      if (compared_.stores && compared_.core != core && holds) hits |= 1U << core;
    }
    return hits;
  }

  // A tag that was hit is dropped, since its core has been told.
  void tick(const Touch& touch, unsigned hits, bool wiping) {
    unsigned strobes = 0;
    std::uint64_t tags = 0;
    for (unsigned core = 0; core < kMostCores; ++core) {
      const bool fills = compared_.fills && compared_.core == core;
      if (fills || (hits >> core & 1U) != 0 || wiping) strobes |= 3U << (2 * core);
      if (fills) tags |= std::uint64_t{tag()} << (kTagBits * core);
    }
    write_.strobes = strobes;
    write_.address = (wiping ? write_.address + 1 : +compared_.line) % kSets;
    write_.data.word[0] = tags;

    compared_ = looked_up_;
    looked_up_ = touch;
  }

 private:
  static constexpr unsigned kSets = 128, kTagBits = 16;
  using Tag = Bits<kTagBits>;

  // Never zero. Lines that differ only above it seem the same, which costs time and no more.
  Tag tag() const { return Tag(compared_.line / kSets << 1 | 1U); }

  Touch looked_up_, compared_;
  RamWrite<64, kDepth> write_;
};

}  // namespace cluster
}  // namespace fulgurite
