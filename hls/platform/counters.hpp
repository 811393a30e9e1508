// What a run cost: its clocks, and those in which the bus and each unit were at work.
#pragma once

#include <array>

#include "ports.hpp"
#include "record_writer.hpp"

namespace fulgurite {
namespace platform {

// `Units` has a bit for each unit that the overlay has; the others cost no counter.
template <unsigned Units>
class Counters {
 public:
  using Count = Bits<48>;  // a month at 100 MHz

  void count(Bits<kUnits> working, bool bus_moved) {
    cycles_ += 1;
    bus_cycles_ += bus_moved;
    fetch_cycles_ += working == 0;
    engine_cycles_ += (working & ~(1U << Unit::kDma)) != 0;
    for (int unit = 0; unit < kUnits; ++unit) {
      busy_[unit] = has(unit) ? busy_[unit] + working.bit(unit) : 0;
    }
  }

  Count cycles() const { return cycles_; }
  Count bus_cycles() const { return bus_cycles_; }

  Record record(std::uint64_t outcome) const {
    Record words;
    words[RecordWord::kOutcome] = outcome;
    words[RecordWord::kCycles] = cycles_;
    words[RecordWord::kBusCycles] = bus_cycles_;
    words[RecordWord::kFetchCycles] = fetch_cycles_;
    words[RecordWord::kEngineCycles] = engine_cycles_;
    for (int unit = 1; unit < kUnits; ++unit) {
      words[RecordWord::kBusy + unit - 1] = has(unit) ? +busy_[unit] : 0;
    }
    return words;
  }

 private:
  static constexpr bool has(int unit) { return ((Units >> unit) & 1U) != 0; }

  Count cycles_, bus_cycles_, fetch_cycles_, engine_cycles_;
  std::array<Count, kUnits> busy_;
};

}  // namespace platform
}  // namespace fulgurite
