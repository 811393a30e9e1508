// The permutation's constants against FIPS 202, and the commands that the Fetcher makes.
#include <cstdio>

#include "keccak/datapath.hpp"
#include "keccak/fetcher.hpp"

namespace {

using namespace fulgurite;
using namespace fulgurite::keccak;

static_assert(full_rounds(16) == 20 && full_rounds(64) == 24, "table 1");
static_assert(kRhoOffsets.of[lane_at(3, 2)] == 153 && kRhoOffsets.of[lane_at(4, 0)] == 91 &&
                  kRhoOffsets.of[lane_at(1, 1)] == 300,
              "table 2");

int failures = 0;

void expect(bool holds, const char* what) {
  if (holds) return;
  std::printf("failed: %s\n", what);
  ++failures;
}

template <unsigned RoundsInClock, int W>
State<W> permuted_zeros() {
  State<W> state;
  for (int left = full_rounds(W); left > 0; left -= RoundsInClock) {
    state = advanced(state, Bits<5>(left), Bits<RoundsInClock>(low_mask(left)));
  }
  return state;
}

template <unsigned RoundsInClock>
void check_permutations() {
  // The first lanes of the Keccak team's examples.
  expect(permuted_zeros<RoundsInClock, 16>()[0] == 0x09f5, "Keccak-f[400] of zeros");
  expect(permuted_zeros<RoundsInClock, 64>()[0] == 0xf1258f7940e1dde7, "Keccak-f[1600] of zeros");
}

void check_copy(bool local) {
  const Dispatch command = copy_of({Bit(local), Bits<32>(0x89abcdef), Length(0x3fffffd)}, true);
  const dma::Copy copy = dma::Copy::decode(command.words);
  expect(command.is(dma::Copy::kOpcode), "it is a Copy");
  expect(copy.source == 0x89abcdef && copy.destination == 0x89abcdef, "its addresses");
  expect(copy.source_local == Bit(local) && copy.destination_local == Bit(local), "its memories");
  expect(copy.row_bytes == 0x3fffffd && copy.rows == 1, "its size");
  const dma::Copy rows = dma::Copy::decode(copy_of({}, true, 65535, 0xfedcba98).words);
  expect(rows.rows == 65535 && rows.source_stride == 0xfedcba98, "its rows");
}

}  // namespace

int main() {
  expect(iota(State<64>{}, Bits<5>(24), 0)[0] == 1, "the first round constant");
  expect(iota(State<64>{}, Bits<5>(3), 2)[0] == 0x8000000080008008, "the last round constant");
  check_permutations<1>();
  check_permutations<2>();
  check_permutations<3>();
  check_permutations<4>();
  check_copy(false);
  check_copy(true);
  return failures;
}
