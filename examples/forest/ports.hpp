// The engine scores records with decision trees. Each lane holds some of a batch's records, and
// visits one node a clock. The trees stream past all lanes from DDR, at the rate of the bus.
//
//   DMA ─► Dealer ─ records, then trees ─► Lanes ─ votes ─► Collector ─► DMA
//             └─────────► Pacer ─ start ─────┘
#pragma once

#include "common/ram.hpp"
#include "dma/layout.hpp"
#include "platform/ports.hpp"

namespace fulgurite {
namespace forest {

// A lane's two RAMs. That for nodes takes one piece while the lane walks the other.
constexpr int kRecordWords = 512;
constexpr int kPieceWords = 512;
constexpr int kNodeWords = 2 * kPieceWords;

using RecordAddress = Bits<bits_for(kRecordWords - 1)>;
using PieceAddress = Bits<bits_for(4 * kPieceWords - 1)>;  // of 16 bits
using SlotCount = Bits<9>;

// In a lane, each record's votes lie just below its columns, the first class highest.
struct Batch {
  SlotCount slots;
  Bits<7> vote_words;
  RecordAddress stride;
  Bit narrow;
  Bits<10> column_mask;
  Bits<7> class_mask;
  FULGURITE_PINS(slots, vote_words, stride, narrow, column_mask, class_mask)
};

// A tree, or a part of one. nodes.hpp describes its words.
struct Piece {
  Bit half;  // of the RAM
  Bit complete;
  PieceAddress leaves;
  FULGURITE_PINS(half, complete, leaves)
};

// A word of a record, for the lanes that are told to take it.
struct Dealt {
  RecordAddress address;
  Bits<64> word;
  FULGURITE_PINS(address, word)
};

// A dma::Copy of rows that follow each other in DDR. Its reader and its writer each use one side.
inline Dispatch transfer(bool valid, std::uint64_t address, std::uint64_t row_bytes,
                         std::uint64_t rows) {
  Dispatch copy{Bit(valid), {}};
  auto& word = copy.words.word;
  word[0] = address << 32 | dma::Copy::kOpcode;
  word[1] = row_bytes << 32 | address;
  word[2] = row_bytes << 32 | rows;
  word[3] = row_bytes;
  return copy;
}

}  // namespace forest
}  // namespace fulgurite
