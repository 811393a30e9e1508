// Reads a command's records and deals them round the lanes, then copies each piece of the model to
// all lanes as soon as half of their RAM is free. It takes a word a clock.
#pragma once

#include <array>

#include "common/select.hpp"
#include "common/skid.hpp"
#include "layout.hpp"
#include "nodes.hpp"
#include "scratchpad/ports.hpp"

namespace fulgurite {
namespace forest {

template <int Lanes>
class Dealer {
  static_assert(Lanes >= 2 && Lanes <= 64 && Lanes % 2 == 0, "a slot of records is whole lines");

 public:
  struct In {
    Dispatch command;
    Stream<Line> lines;
    Bit freed;
    scratchpad::PrivateWrite wipe;
    FULGURITE_PINS(command, lines, freed, wipe)
  };
  struct Out {
    Dispatch read;
    Bit lines_ready;
    Batch batch;
    std::array<Bit, Lanes> take;
    Dealt dealt;
    RamWrite<64, kNodeWords> node_write;
    Stream<Piece> loaded;
    Bit walked;
    FaultCode fault;
    FULGURITE_PINS(read, lines_ready, batch, take, dealt, node_write, loaded, walked, fault)
  };

  Out outputs() const {
    std::array<Bit, Lanes> take;
    for (int lane = 0; lane < Lanes; ++lane) take[lane] = takers_ >> lane;
    return {transfer(read_.valid, read_.address, read_.row_bytes, read_.rows),
            Bit(lines_.ready()),
            batch_,
            take,
            {RecordAddress(address_), word_},
            {Bits<8>(to_nodes_ ? 0xff : 0), address_, {{word_}}},
            loaded_,
            walked_,
            fault_};
  }

  void tick(const In& in) {
    const Stream<Line>& line = lines_.head();
    const bool wanted = phase_ == kRecords || phase_ == kBody || (phase_ == kHeader && held_ < 2);
    const bool taken = wanted && line.valid;
    word_ = pick(line.data.word, upper_);
    lines_.tick(in.lines, taken && upper_);
    upper_ = upper_ != taken;

    address_ = next_;
    takers_ = 0;
    to_nodes_ = read_.valid = loaded_.valid = Bit(false);
    walked_ = phase_ == kWalking && held_ == 0;
    if (walked_) {
      phase_ = kIdle;
    } else if (phase_ == kVotes) {
      zero_votes();
    } else if (taken && phase_ == kRecords) {
      deal();
    } else if (taken) {
      copy_model();
    }
    held_ = held_ + loaded_.valid - in.freed;

    // The DMA's own writes reach two neighbouring words at most.
    if (in.wipe.strobes.front() != 0 && in.wipe.strobes.back() != 0) wipe(in.wipe.row);
    if (in.command.is(Score::kOpcode)) start(Score::decode(in.command.words));
  }

 private:
  enum Phase : unsigned { kIdle, kVotes, kRecords, kHeader, kBody, kWalking };

  struct Read {
    Bit valid;
    Bits<32> address;
    Bits<26> row_bytes;
    SlotCount rows;
  };

  void start(const Score& score) {
    const bool empty = score.slots == 0 || score.column_words == 0 || score.vote_words == 0 ||
                       score.model_lines == 0;
    if (empty) fault_ = platform::Fault::kBadCommand;
    read_ = {Bit(!empty), score.records, Bits<26>(8ULL * Lanes * score.column_words), score.slots};
    batch_ = {score.slots,  score.vote_words,  RecordAddress(score.vote_words + score.column_words),
              score.narrow, score.column_mask, score.class_mask};
    column_words_ = score.column_words;
    model_ = score.model;
    model_words_ = 2ULL * score.model_lines;
    slots_ = score.slots;
    phase_ = empty ? kIdle : kVotes;
    left_ = score.vote_words;
    next_ = 0;
  }

  void zero_votes() {
    word_ = 0;
    takers_ = low_mask(Lanes);
    next_ += 1;
    if (left_ != 1) {
      left_ -= 1;
      return;
    }
    phase_ = kRecords;
    left_ = column_words_;
    first_column_ = next_;
    lane_ = 1;
  }

  void deal() {
    if (next_ >= kRecordWords) fault_ = platform::Fault::kBadCommand;
    takers_ = lane_;
    next_ += 1;
    if (left_ != 1) {
      left_ -= 1;
    } else if (!lane_.bit(Lanes - 1)) {
      lane_ = std::uint64_t{lane_} << 1;
      left_ = column_words_;
      next_ = first_column_;
    } else if (slots_ != 1) {
      slots_ -= 1;
      phase_ = kVotes;
      left_ = batch_.vote_words;
    } else {
      phase_ = kHeader;
      read_ = {Bit(true), model_, Bits<26>(8ULL * model_words_), SlotCount(1)};
    }
  }

  void copy_model() {
    if (phase_ == kHeader) {
      const Header header = Header::decode(word_);
      if (header.words > kPieceWords) fault_ = platform::Fault::kBadCommand;
      if (header.words != 0) phase_ = kBody;
      loaded_.data = {filling_, header.complete, header.leaves};
      left_ = header.words;
      next_ = std::uint64_t{filling_} * kPieceWords;
    } else {
      to_nodes_ = true;
      next_ += 1;
      loaded_.valid = left_ == 1;
      left_ -= 1;
      filling_ = filling_ != loaded_.valid;
      if (loaded_.valid) phase_ = kHeader;
    }

    if (model_words_ == 1) {
      if (phase_ == kBody) fault_ = platform::Fault::kBadCommand;
      phase_ = kWalking;
    }
    model_words_ -= 1;
  }

  void wipe(unsigned row) {
    address_ = row;
    word_ = 0;
    takers_ = low_mask(Lanes);
    to_nodes_ = true;
  }

  Bits<3> phase_;
  Skid<Line> lines_;
  Bit upper_;  // the line's second word is next
  Read read_;
  Batch batch_;
  Bits<32> model_;
  Bits<23> model_words_;  // still to come
  Bits<9> column_words_;
  SlotCount slots_;  // still to deal
  Bits<10> left_;    // words of these votes, this record or this piece
  Bits<10> next_, first_column_;
  Bits<Lanes> lane_;  // one-hot

  Bits<64> word_;
  Bits<10> address_;
  Bits<Lanes> takers_;
  Bit to_nodes_;

  Bit filling_;   // the half for the next piece
  Bits<2> held_;  // pieces that are loaded, and not yet walked
  Stream<Piece> loaded_;
  Bit walked_;
  FaultCode fault_;
};

}  // namespace forest
}  // namespace fulgurite
