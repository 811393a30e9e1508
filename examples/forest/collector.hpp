// Sends the votes to DDR: all lanes read the same word, and it goes out two lanes to a line.
#pragma once

#include <array>

#include "common/select.hpp"
#include "layout.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace forest {

template <int Lanes>
class Collector {
 public:
  struct In {
    Dispatch command;
    Batch batch;
    Bit walked, lines_ready;
    std::array<Wide<64>, Lanes> record;
    FULGURITE_PINS(command, batch, walked, lines_ready, record)
  };
  struct Out {
    Dispatch write;
    Stream<RecordAddress> peek;
    Stream<Line> lines;
    FULGURITE_PINS(write, peek, lines)
  };

  Out outputs() const { return {transfer(starting_, votes_, row_bytes_, slots_), peek_, lines_}; }

  void tick(const In& in) {
    const bool arriving = peeked_;
    peeked_ = peek_.valid;
    peek_.valid = false;
    if (in.lines_ready) lines_.valid = false;
    if (sending_ && !lines_.valid) send(in);
    if (arriving) sending_ = true;

    if (in.command.is(Score::kOpcode)) votes_ = Score::decode(in.command.words).votes;
    row_bytes_ = 8ULL * Lanes * in.batch.vote_words;
    starting_ = in.walked;
    if (starting_) {
      slots_ = in.batch.slots;
      begin_slot(0, in.batch);
    }
  }

 private:
  static constexpr int kPairs = Lanes / 2;

  void begin_slot(unsigned address, const Batch& batch) {
    slot_ = address;
    words_ = batch.vote_words;
    peek_ = {Bit(true), slot_};
  }

  void send(const In& in) {
    std::array<Line, kPairs> pairs;
    for (int lane = 0; lane < Lanes; ++lane)
      pairs[lane / 2].word[lane % 2] = in.record[lane].word[0];
    lines_ = {Bit(true), pick(pairs, pair_)};
    sending_ = pair_ != kPairs - 1;
    pair_ = sending_ ? pair_ + 1 : 0;
    if (sending_) return;

    if (words_ != 1) {
      words_ -= 1;
      peek_ = {Bit(true), RecordAddress(peek_.data + 1)};
    } else if (slots_ != 1) {
      slots_ -= 1;
      begin_slot(slot_ + in.batch.stride, in.batch);
    }
  }

  Bits<32> votes_;
  Bits<16> row_bytes_;
  Bit starting_, peeked_, sending_;
  SlotCount slots_;  // still to send, as `words_` of this one are
  Bits<7> words_;
  RecordAddress slot_;
  Bits<bits_for(kPairs - 1)> pair_;
  Stream<RecordAddress> peek_;
  Stream<Line> lines_;
};

}  // namespace forest
}  // namespace fulgurite
