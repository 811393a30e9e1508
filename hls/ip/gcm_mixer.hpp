// Joins each item to its block from the cipher, and tells GHASH what to add.
#pragma once

#include "../common/ram_queue.hpp"
#include "../common/select.hpp"
#include "gcm_ports.hpp"

namespace fulgurite {
namespace ip {
namespace gcm {

class Mixer {
 public:
  struct In {
    Bits<32> direction;
    Stream<Item> item;
    Wide<192> queued;
    Stream<Block> keystream;
    Bit hash_ready, room;
    FULGURITE_PINS(direction, item, queued, keystream, hash_ready, room)
  };
  struct Out {
    RamRead<kItemDepth> read;
    RamWrite<192, kItemDepth> write;
    Bit keystream_ready;
    Stream<Block> hash_key, hashed;
    Bit first;
    Stream<Item> mixed;
    FULGURITE_PINS(read, write, keystream_ready, hash_key, hashed, first, mixed)
  };

  Out outputs() const {
    const unsigned kind = mixed_.data.kind;
    return {items_.ram_read(),   items_.ram_write(),   Bit(ready()), {keying_, hashed_},
            {hashing_, hashed_}, Bit(kind == kHeader), mixed_};
  }

  void tick(const In& in) {
    const bool go = ready() && in.keystream.valid;
    const Item item = Item::unpacked(items_.head().data);
    const Block& keystream = in.keystream.data;
    const unsigned text = item.kind == kText ? +final_keep(item.tail) : 0;

    mixed_ = {Bit(go), item};
    mixed_.data.data = item.data ^ kept(keystream, text);
    hashed_ = choose(in.direction.bit(0), item.data, mixed_.data.data);
    if (item.kind == kHashKey || item.kind == kTag) hashed_ = keystream;
    if (item.kind == kHeader) hashed_ = {};

    const bool was_keying = keying_;
    keying_ = go && item.kind == kHashKey;
    hashing_ = go && item.kind != kHashKey && item.kind != kClose;
    open_ = in.room && in.hash_ready && !keying_ && !was_keying;
    items_.tick({in.item.valid, in.item.data.packed()}, go, in.queued);
  }

 private:
  bool ready() const { return open_ && items_.head().valid; }

  RamQueue<192, kItemDepth> items_;
  Bit open_, keying_, hashing_;
  Block hashed_;
  Stream<Item> mixed_;
};

}  // namespace gcm
}  // namespace ip
}  // namespace fulgurite
