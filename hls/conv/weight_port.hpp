// Passes the DMA's writes on to the weight RAM and to the tables, which follow it.
//
// Each quarter of two rows is a RAM. A wide array has those for each block, and sectors of 512
// bytes go to the two in turn. A table takes the first word of each line, as its RAM has one word.
#pragma once

#include "ports.hpp"

namespace fulgurite {
namespace conv {

template <class Config>
class WeightPort {
  static constexpr unsigned kSectorRows = 8;
  static constexpr unsigned kQuarters = 2 * kLanes;

 public:
  struct In {
    scratchpad::PrivateWrite write;
    FULGURITE_PINS(write)
  };
  struct Out {
    std::array<RamWrite<128, Config::kWeightDepth>, std::size_t{kQuarters} * Config::kBlocks>
        weights;
    RamWrite<64, kTables * kTableWords> table;
    FULGURITE_PINS(weights, table)
  };

  Out outputs() const {
    Out out;
    const unsigned sector = write_.row / kSectorRows;
    const unsigned row = sector / Config::kBlocks * kSectorRows + write_.row % kSectorRows;
    for (unsigned ram = 0; ram < out.weights.size(); ++ram) {
      const std::size_t lane = ram % kLanes;
      if (write_.row < Config::kWeightRows && sector % Config::kBlocks == ram / kQuarters &&
          row % 2 == ram / kLanes % 2) {
        out.weights[ram].strobes = write_.strobes[2 * lane + 1] << 8 | write_.strobes[2 * lane];
      }
      out.weights[ram].address = row / 2;
      out.weights[ram].data = write_.data;
    }
    out.table = table_;
    return out;
  }

  // A wipe has four lines a clock, so each of its rows zeroes the table's word of that number.
  void tick(const In& in) {
    write_ = in.write;
    const bool wipes = in.write.strobes[0] != 0 && in.write.strobes[2] != 0;
    unsigned strobes = 0, line = 0;
    for (std::size_t i = 0; i < kLanes; ++i) {
      strobes |= in.write.strobes[2 * i];
      line |= in.write.strobes[2 * i] != 0 ? i : 0;
    }
    table_.strobes = wipes || in.write.row >= Config::kWeightRows ? strobes : 0;
    table_.address = wipes ? +in.write.row : kLanes * in.write.row + line;
    table_.data.word[0] = in.write.data.word[0];
  }

 private:
  scratchpad::PrivateWrite write_;
  RamWrite<64, kTables * kTableWords> table_;
};

}  // namespace conv
}  // namespace fulgurite
