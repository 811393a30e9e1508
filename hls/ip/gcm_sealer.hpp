// Writes results into the store, adds or checks their tags, and releases each when it is whole.
//
// Of a packet that fails, only the header is released: the rest is written over, and never read.
#pragma once

#include "../common/ram.hpp"
#include "../common/select.hpp"
#include "gcm_ports.hpp"

namespace fulgurite {
namespace ip {
namespace gcm {

// Places that stay free, for the items that still come after `room` has fallen.
constexpr unsigned kSparePlaces = 16;

template <int Depth>
class Sealer {
 public:
  using Address = Bits<bits_for(Depth - 1)>;

  struct In {
    Bits<32> direction;
    Stream<Item> mixed;
    Block sum;
    Address read_at;
    Bit crowded;
    FULGURITE_PINS(direction, mixed, sum, read_at, crowded)
  };
  struct Out {
    Bit room;
    RamWrite<128, Depth> write;
    Stream<Release<Depth>> release;
    Problems problems;
    FULGURITE_PINS(room, write, release, problems)
  };

  Out outputs() const {
    Problems problems;
    problems.length = release_.valid && (release_.data.status & kWrongLength) != 0;
    problems.tag = release_.valid && (release_.data.status & kWrongTag) != 0;
    return {room_, write_, release_, problems};
  }

  void tick(const In& in) {
    room_ = Address(write_at_ - in.read_at) < Depth - kSparePlaces && !in.crowded;
    write_.strobes = 0;
    release_.valid = false;
    if (tagged_.valid) store(tagged_.data, in.direction.bit(0));
    if (summed_.valid && summed_.data.kind == kTag) tag_ = turned(in.sum, summed_.data.tail);
    tagged_ = summed_;
    summed_ = in.mixed;
  }

 private:
  static Block turned(Block tag, Bits<4> bytes) {
    for (unsigned step = 0; step < 3; ++step) {
      const unsigned by = 8U << step;
      const Block moved = aes::make_block(tag.word[0] << by | tag.word[1] >> (64 - by),
                                          tag.word[1] << by | tag.word[0] >> (64 - by));
      tag = choose(bytes.bit(step), moved, tag);
    }
    return choose(bytes.bit(3), aes::make_block(tag.word[1], tag.word[0]), tag);
  }

  void store(const Item& item, bool decrypt) {
    write_.address = write_at_;
    write_.data = choose(item.kind >= kTag, tag_, item.data);
    if (item.kind == kHeader) header_at_ = write_at_;
    if (item.kind == kHeader || item.kind == kAssociated || item.kind == kText) append();
    if (item.kind == kTag) {
      const Block apart = tag_ ^ item.data;
      forged_ = decrypt && (apart.word[0] | apart.word[1]) != 0;
      write_.address = write_at_ - 1;
      if (!decrypt && item.status == 0) write_.strobes = ~final_keep(item.tail);
    }
    if (item.kind == kClose) close(item, decrypt);
  }

  void append() {
    write_.strobes = Beat<128>::kFull;
    write_at_ += 1;
  }

  void close(const Item& item, bool decrypt) {
    const Status status(item.status == 0 && forged_ ? kWrongTag : +item.status);
    Address last(decrypt ? write_at_ - 1 : +write_at_);
    if (status != 0) last = header_at_;
    if (status == 0 && !decrypt) write_.strobes = Beat<128>::kFull;
    release_ = {Bit(true), {last, Bits<4>(status != 0 ? 0 : +item.tail), status}};
    write_at_ = last + 1;
  }

  Stream<Item> summed_;  // `sum` now includes it
  Stream<Item> tagged_;
  Block tag_;
  Bit forged_, room_;
  Address write_at_, header_at_;
  RamWrite<128, Depth> write_;
  Stream<Release<Depth>> release_;
};

}  // namespace gcm
}  // namespace ip
}  // namespace fulgurite
