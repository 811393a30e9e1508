// Walks each of its records through a piece, and adds the leaf's weights to the record's votes.
//
// A step takes four clocks: two to read the node, and two to read the column or the vote that it
// names. Four records go round together, so the lane visits a node a clock. When one ends, the
// next takes its place.
#pragma once

#include <array>

#include "common/select.hpp"
#include "nodes.hpp"

namespace fulgurite {
namespace forest {

class Lane {
 public:
  struct In {
    Batch batch;
    Piece piece;
    Bit start, take;
    Dealt dealt;
    Stream<RecordAddress> peek;  // the record RAM shows that word two clocks later
    Wide<64> node, record;
    FULGURITE_PINS(batch, piece, start, take, dealt, peek, node, record)
  };
  struct Out {
    RamRead<kNodeWords> node_read;
    RamRead<kRecordWords> record_read;
    RamWrite<64, kRecordWords> record_write;
    Bit busy;
    FULGURITE_PINS(node_read, record_read, record_write, busy)
  };

  Out outputs() const {
    const Bits<32> low(write_.word + weight_), high((write_.word >> 32) + weight_);
    const Bits<64> sums(std::uint64_t{high} << 32 | low);
    const Bits<8> strobes((halves_.bit(0) ? 0x0f : 0) | (halves_.bit(1) ? 0xf0 : 0));
    return {{fetching_.valid, Bits<10>(half_ * kPieceWords + fetching_.place.address / 4)},
            {Bit(probing_.walker.valid || peeking_), probed_word()},
            {strobes, write_.address, {{sums}}},
            busy_};
  }

  void tick(const In& in) {
    busy_ = in.start || waiting_ != 0 || fetching_.valid || fetched_.valid ||
            probing_.walker.valid || probed_.left.valid;
    const Walker fetched = fetched_;
    fetched_ = fetching_;
    write(in);
    step(in);
    find_children(in);
    probe(fetched, in);
    if (in.start) {
      waiting_ = in.batch.slots;
      next_record_ = in.batch.vote_words;
      half_ = in.piece.half;
    }
  }

 private:
  struct Walker {
    Bit valid, in_list;
    Place place;
    RecordAddress record;
  };
  struct Probe {
    Walker walker;
    Branch branch;
    Leaf leaf;
    Bits<12> offset;  // in bytes from the record's first column, and negative for a vote
  };
  struct Choice {
    Walker left;  // or where a list goes on
    Place right;
    Test test;
    Bit votes;
    Bits<15> weight;
    RecordAddress word;
    Bits<3> byte;
  };

  template <int Width>
  static Bits<Width> part(std::uint64_t word, unsigned index) {
    std::array<Bits<Width>, 64 / Width> parts;
    for (int i = 0; i < 64 / Width; ++i) parts[i] = word >> (Width * i);
    return pick(parts, index);
  }

  RecordAddress probed_word() const {
    return RecordAddress(probing_.walker.record + probing_.offset / 8);
  }

  void probe(const Walker& walker, const In& in) {
    const Branch branch{part<32>(in.node.word[0], walker.place.address / 2)};
    const Leaf alone{part<16>(in.node.word[0], walker.place.address)};
    const Leaf leaf = choose(in.piece.complete, Leaf::within(branch), alone);
    const unsigned column = branch.column(in.batch);
    const unsigned top_byte = in.batch.narrow ? column : 2 * column + 1;
    const Bits<12> offset(walker.place.is_leaf ? ~(4 * leaf.voted(in.batch)) : top_byte);
    probing_ = {walker, branch, leaf, offset};

    peeking_ = in.peek.valid;
    if (peeking_) {
      probing_.walker.record = in.peek.data;
      probing_.offset = 0;
    }
  }

  void find_children(const In& in) {
    const Walker& walker = probing_.walker;
    const Leaf& leaf = probing_.leaf;
    probed_.left = walker;
    probed_.left.place = probing_.branch.child(walker.place.address, in.piece, false);
    probed_.right = probing_.branch.child(walker.place.address, in.piece, true);
    if (walker.place.is_leaf) {
      const PieceAddress next(walker.in_list ? walker.place.address + 1 : +leaf.list());
      probed_.left = {
          Bit(walker.valid && leaf.more()), Bit(true), {Bit(true), next}, walker.record};
    }
    probed_.test = probing_.branch.test();
    probed_.votes = walker.valid && walker.place.is_leaf && (walker.in_list || !leaf.more());
    probed_.weight = leaf.weight(in.batch);
    probed_.word = probed_word();
    probed_.byte = probing_.offset;
  }

  void step(const In& in) {
    const unsigned top = part<8>(in.record.word[0], probed_.byte);
    const Bits<8> bottom(in.batch.narrow ? 0 : +part<16>(in.record.word[0], probed_.byte / 2));
    const bool left = probed_.test.goes_left(Bits<16>(top << 8 | bottom));

    fetching_ = probed_.left;
    if (!fetching_.valid) {
      const Place root{Bit(false), PieceAddress(2ULL * in.piece.complete)};
      fetching_ = {Bit(waiting_ != 0), Bit(false), root, next_record_};
      next_record_ += in.batch.stride;
      if (waiting_ != 0) waiting_ -= 1;
    } else if (!fetching_.in_list && !left) {
      fetching_.place = probed_.right;
    }
  }

  // A record's next read is two clocks behind its write, and no two records share a word.
  void write(const In& in) {
    write_ = choose(in.take, in.dealt, Dealt{probed_.word, in.record.word[0]});
    weight_ = in.take ? 0 : +probed_.weight;
    halves_ = in.take ? 3 : !probed_.votes ? 0 : probed_.byte.bit(2) ? 2 : 1;
  }

  Walker fetching_, fetched_;
  Probe probing_;
  Choice probed_;
  Dealt write_;
  Bits<15> weight_;
  Bits<2> halves_;  // of `write_`, to be written
  SlotCount waiting_;
  RecordAddress next_record_;
  Bit half_, peeking_, busy_;
};

}  // namespace forest
}  // namespace fulgurite
