// Drives the engine's DMA channel: starts the write at once, and each read when the last has ended.
//
// The pipeline cannot stall, so `room` falls while the writer can still take all that is in it.
#pragma once

#include "../common/select.hpp"
#include "../dma/config.hpp"
#include "../dma/layout.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace keccak {

// A dma::Copy whose first row has the segment as both its source and its destination.
inline Dispatch copy_of(const Segment& segment, bool valid, unsigned rows = 1,
                        std::uint64_t source_stride = 0) {
  constexpr unsigned kBothLocal = 3U << 16;
  const std::uint64_t address = segment.address;
  Dispatch copy{Bit(valid), {}};
  copy.words.word[0] = dma::Copy::kOpcode | (segment.local ? kBothLocal : 0) | address << 32;
  copy.words.word[1] = address | std::uint64_t{segment.bytes} << 32;
  copy.words.word[2] = rows | source_stride << 32;
  return copy;
}

class Fetcher {
 public:
  struct In {
    Transfers transfers;
    Bit line_valid, line_ready;  // of the stream out of the reader
    Bit line_made, line_sent;    // into the writer, and out of its buffer
    FULGURITE_PINS(transfers, line_valid, line_ready, line_made, line_sent)
  };
  struct Out {
    Dispatch read, write;
    Bit room;
    FULGURITE_PINS(read, write, room)
  };

  Out outputs() const {
    return {copy_of(read_.data, read_.valid, rows_, stride_), copy_of(write_.data, write_.valid),
            room_};
  }

  void tick(const In& in) {
    write_ = {Bit(!begun_ && in.transfers.write.bytes != 0), in.transfers.write};
    begun_ = true;
    rows_ = in.transfers.rows;
    stride_ = in.transfers.stride;
    room_ = unsent_ < kMostUnsent;
    unsent_ = unsent_ + in.line_made - (in.line_sent && unsent_ != 0);  // a row may spill a line

    if (read_.valid) {
      read_.valid = false;
      more_lines_ = (read_.data.bytes - 1) / kLineBytes;
    } else if (reading_) {
      if (!in.line_valid || !in.line_ready) return;
      reading_ = more_lines_ != 0;
      more_lines_ -= 1;
    } else if (next_ < in.transfers.reads.size()) {
      read_.data = pick(in.transfers.reads, next_);
      read_.valid = reading_ = Bit(read_.data.bytes != 0);
      next_ += 1;
    }
  }

 private:
  // Half of what the writer accepts. The other half is for the pieces on their way.
  static constexpr unsigned kMostUnsent = dma::Config<64>::kBufferLines / 4;

  Bit begun_, reading_, room_;
  Bits<bits_for(2 * kMostUnsent - 1)> unsent_;
  Bits<3> next_;
  Bits<22> more_lines_;  // of the first row: no read follows one of several rows
  MessageCount rows_;
  Bits<32> stride_;
  Stream<Segment> read_, write_;
};

}  // namespace keccak
}  // namespace fulgurite
