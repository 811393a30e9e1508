// Writes the record of a list to DDR: how it ended, and what it cost.
//
// Each line is a burst of its own, so a record of any length fits either bus.
#pragma once

#include <array>

#include "../common/select.hpp"
#include "../dma/ports.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace platform {

constexpr unsigned kRecordAlignment = 256;
using RecordPage = Bits<24>;  // its address over that
using Record = std::array<Bits<64>, RecordWord::kBusy + kUnits - 1>;

// The record ends with the line that counts `LastUnit`.
template <int LastUnit>
class RecordWriter {
  static constexpr unsigned kLines = (RecordWord::kBusy + LastUnit + 1) / 2;
  using LineIndex = Bits<bits_for(kLines - 1)>;

 public:
  dma::WriteRequest request(RecordPage page, const Record& record) const {
    std::array<Line, kLines> lines;
    for (std::size_t i = 0; i < kLines; ++i) lines[i].word = {{record[2 * i], record[2 * i + 1]}};

    dma::WriteRequest request;
    request.burst.valid = bursts_.active;
    request.burst.data.line = page * (kRecordAlignment / dma::kLineBytes) | bursts_.index;
    request.line.valid = lines_.active;
    request.line.data = {pick(lines, lines_.index), Bits<dma::kLineBytes>(0xffff), Bit(true)};
    return request;
  }

  void start() { bursts_.active = lines_.active = answers_.active = Bit(true); }

  // Whether the last burst has just been answered.
  bool tick(const dma::WriteResponse& memory) {
    bursts_.advance(memory.burst_ready);
    lines_.advance(memory.line_ready);
    return answers_.advance(memory.written);
  }

 private:
  struct Walk {
    Bit active;
    LineIndex index;

    // Whether that was the last step.
    bool advance(bool step) {
      const bool moves = active && step, ends = moves && index == kLines - 1;
      index = ends ? 0 : index + moves;
      active = active && !ends;
      return ends;
    }
  };

  Walk bursts_, lines_, answers_;
};

}  // namespace platform
}  // namespace fulgurite
