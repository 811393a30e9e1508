// Finds one earlier place for each pair, and says how many of the next ten bytes repeat it.
//
// A hash table gives the last pair of `stored` that had the same key, and a window of `stored`
// gives the bytes there. `stored` is the block itself for even distances, and the block from its
// second byte for odd ones. So each RAM takes one read and one write a clock.
//
// The RAMs are never cleared. A place counts only if it lies in this block and has the same key,
// and such a place would have replaced an older block's entry. So no result depends on one.
#pragma once

#include "common/ram.hpp"
#include "common/select.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace deflate {

// Each bit of a hash is the parity of about half of the key's bits. These choose them.
struct Taps {
  std::uint64_t of_bit[16];
};

constexpr Taps make_taps() {
  constexpr std::uint64_t kGolden = 0x9e3779b97f4a7c15;
  Taps taps{};
  std::uint64_t seed = 0;
  for (std::uint64_t& mask : taps.of_bit) {
    seed += kGolden;
    mask = (seed ^ seed >> 32) * kGolden;
    mask ^= mask >> 32;
  }
  return taps;
}

constexpr Taps kTaps = make_taps();

// The key is `KeyBytes` bytes, from the pair's byte `KeyStart`.
template <int KeyStart, int KeyBytes, int HashBits>
class Matcher {
  static_assert(KeyStart <= 1 && KeyStart + KeyBytes <= 8, "a key lies within four pairs");

  // Both kinds of RAM hold four items of 16 bits in a word.
  static constexpr int kTableWords = (1 << HashBits) / 4;
  static constexpr int kBankWords = kWindowPairs / 8;  // the window has even words, and odd ones

 public:
  struct In {
    Pair pair;
    Bits<16> stored;
    Wide<64> table_data;
    std::array<Wide<64>, 2> window_data;
    FULGURITE_PINS(pair, stored, table_data, window_data)
  };
  struct Out {
    Pair pair;
    Match match;
    RamRead<kTableWords> table_read;
    RamWrite<64, kTableWords> table_write;
    std::array<RamRead<kBankWords>, 2> window_read;
    std::array<RamWrite<64, kBankWords>, 2> window_write;
    FULGURITE_PINS(pair, match, table_read, table_write, window_read, window_write)
  };

  Out outputs() const {
    Out out;
    out.pair = pairs_[kAnswer];
    out.match = match_;
    out.table_read = {Bit(pairs_[kLookUp].any()), Bits<HashBits - 2>(wanted_ / 4)};
    out.table_write = item_write<kTableWords>(pairs_[kLookUp].any(), filed_, place_at(kLookUp));
    for (unsigned bank = 0; bank < 2; ++bank) {
      const unsigned place = place_at(kHash);
      const bool hit = pairs_[kHash].any() && place / 4 % 2 == bank;
      out.window_write[bank] =
          item_write<kBankWords>(hit, place / 8 * 4 | place % 4, stored_.back());
      out.window_read[bank].enable = probes_[0].valid;
      out.window_read[bank].address = (source_ + (bank == 0 ? 4 : 0)) / 8;
    }
    return out;
  }

  void tick(const In& in) {
    const bool goes_on = measure();
    compare();
    align(in.window_data);
    aim(goes_on);
    candidate_ = in.table_data.word[0] >> (16 * entry_);
    entry_ = wanted_;

    std::uint64_t ahead = 0;
    std::uint64_t ahead_stored = 0;
    for (int age = 0; age <= kHash; ++age) {
      ahead = ahead << 16 | pairs_[age].bytes;
      ahead_stored = ahead_stored << 16 | stored_[age];
    }
    wanted_ = hash(ahead);
    filed_ = hash(ahead_stored);

    shift_in(places_, Place(pairs_[kHash].any() ? place_at(kHash) + 1 : 0));
    shift_in(stored_, in.stored);
    shift_in(pairs_, in.pair);
  }

 private:
  using Place = Bits<15>;  // a pair's number in its block

  // A pair's age in clocks at each step.
  enum Age { kHash = 3, kLookUp, kPick, kAim, kFetch, kAlign, kCompare, kMeasure, kAnswer };
  static_assert(2 * (kMeasure - kAim) + 2 == kSpan, "a match goes on from its span's last pair");

  struct Probe {
    Bit valid;
    Bit resumed;  // it goes on from a full span, and not from the table
    PairDistance distance;
  };

  static unsigned hash(std::uint64_t ahead) {
    const Bits<8 * KeyBytes> key(ahead >> (8 * KeyStart));
    unsigned result = 0;
    for (int bit = 0; bit < HashBits; ++bit) {
      std::uint64_t parity = key & kTaps.of_bit[bit];
      for (int step = 5; step >= 0; --step) parity ^= parity >> (1 << step);
      result |= (parity & 1U) << bit;
    }
    return result;
  }

  template <int Words>
  static RamWrite<64, Words> item_write(bool enable, unsigned index, std::uint64_t item) {
    RamWrite<64, Words> write;
    write.strobes = enable ? 3U << (2 * (index % 4)) : 0;
    write.address = index / 4;
    write.data.word[0] = item | item << 16 | item << 32 | item << 48;
    return write;
  }

  Place place_at(Age age) const { return places_[age - kHash]; }

  // Returns whether the match lasts to the end of the span.
  bool measure() {
    constexpr unsigned kKey = low_mask(KeyBytes) << KeyStart;
    const Probe& probe = probes_.back();
    const bool counts = probe.valid && (probe.resumed || (equal_ & kKey) == kKey);
    for (int start = 0; start < 2; ++start) {
      int end = kSpan;
      for (int i = kSpan - 1; i >= start; --i) end = equal_.bit(i) ? end : i;
      match_.length[start] = counts ? end - start : 0;
    }
    match_.distance = probe.distance;
    return counts && (equal_ | 1U) == low_mask(kSpan);
  }

  void compare() {
    unsigned equal = 0;
    for (int i = 0; i < kSpan; ++i) {
      const Pair& pair = pairs_[kCompare - i / 2];
      const Bits<8> earlier(fetched_[i / 2] >> (8 * (i % 2)));
      equal |= unsigned{pair.valid.bit(i % 2) && pair.byte(i % 2) == earlier} << i;
    }
    equal_ = equal;
  }

  void align(const std::array<Wide<64>, 2>& banks) {
    std::array<Bits<16>, 8> ring;
    for (int i = 0; i < 8; ++i) ring[i] = banks[i / 4].word[0] >> (16 * (i % 4));
    for (int bit = 2; bit >= 0; --bit) {
      const std::array<Bits<16>, 8> before = ring;
      for (int i = 0; i < 8; ++i) {
        ring[i] = choose(turn_.bit(bit), before[(i + (1 << bit)) % 8], before[i]);
      }
    }
    for (int i = 0; i < kSpan / 2; ++i) fetched_[i] = ring[i];
    turn_ = source_;
  }

  // A match that goes on covers this whole pair, so the table's place would be of no use to it.
  void aim(bool goes_on) {
    constexpr unsigned kFarthest = kWindowPairs - 8;  // the window is written ahead of this step
    const Bits<16> distance(place_at(kAim) + ~candidate_);  // huge if the place lies ahead
    const Probe found{Bit(distance < kFarthest), Bit(false), PairDistance(distance)};
    const Probe resumed{Bit(true), Bit(true), probes_.back().distance};
    source_ = goes_on ? place_at(kAim) + ~resumed.distance : +candidate_;
    shift_in(probes_, choose(goes_on, resumed, found));
  }

  std::array<Pair, kAnswer + 1> pairs_;
  std::array<Bits<16>, kHash + 1> stored_;
  std::array<Place, kAim - kHash + 1> places_;
  Bits<HashBits> wanted_, filed_;
  Bits<2> entry_;  // of the table's word
  Place candidate_;
  std::array<Probe, kMeasure - kAim> probes_;
  Bits<bits_for(kWindowPairs - 1)> source_;
  Bits<3> turn_;
  std::array<Bits<16>, kSpan / 2> fetched_;
  Bits<kSpan> equal_;
  Match match_;
};

}  // namespace deflate
}  // namespace fulgurite
