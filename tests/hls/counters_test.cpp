// Every counter of a run carries into its upper word.
#include "platform/counters.hpp"

#include <cstdio>
#include <cstring>

namespace {

using namespace fulgurite::platform;
using AllCounters = Counters<0xFFFF>;

constexpr std::uint64_t kStart = (std::uint64_t{3} << 32) - 2;

// Counting that far would take a minute, so each counter is set there.
AllCounters nearly_carrying() {
  std::array<std::uint64_t, sizeof(AllCounters) / 8> cells;
  cells.fill(kStart);
  AllCounters counters;
  std::memcpy(static_cast<void*>(&counters), cells.data(), sizeof cells);
  return counters;
}

}  // namespace

int main() {
  AllCounters counters = nearly_carrying();
  for (int i = 0; i < 3; ++i) counters.count(fulgurite::Bits<fulgurite::kUnits>(0), false);
  for (int i = 0; i < 5; ++i) counters.count(fulgurite::Bits<fulgurite::kUnits>(1U << 9), i != 0);

  const std::array<std::uint64_t, 6> expected{8, 4, 3, 5, 5, 0};
  const Record record = counters.record(0);
  const std::array<std::uint64_t, 6> counted{
      record[RecordWord::kCycles],       record[RecordWord::kBusCycles],
      record[RecordWord::kFetchCycles],  record[RecordWord::kEngineCycles],
      record[RecordWord::kBusy + 9 - 1], record[RecordWord::kBusy + 8 - 1]};
  for (unsigned i = 0; i < expected.size(); ++i) {
    if (counted[i] != kStart + expected[i]) return std::printf("counter %u is wrong\n", i), 1;
  }
}
