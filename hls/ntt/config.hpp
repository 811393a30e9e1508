// The NTT engine: negacyclic transforms and pointwise arithmetic, on two polynomials at a time.
//
//   Sequencer -> Gather -> Butterfly x Units -> Scatter        tabulate, transform
//                  ^          ^      |             |
//                  |       Twiddles <'             v
//                  '------- Polynomial x 2 <-------'
//                             |       ^
//                             v       |
//   dma::Reader -> Sweeper -> Lane x kLanes -> Sweeper -> dma::Writer        sweep
//
// The two halves are separate units, so one polynomial is transformed while the other is moved.
// Rate: a butterfly a clock in each unit, and a line of 16 bytes a clock in a sweep.
//
// With `Encodes`, the first polynomial's RAMs also hold a CKKS message (message.hpp):
//
//   Sweeper's Coder -> Polynomial 0 -> Fourier <-> the butterflies' multipliers
//                           ^-------------'
#pragma once

#include "../common/bits.hpp"

namespace fulgurite {
namespace ntt {

constexpr int kPolynomials = 2;
constexpr int kBanks = 2;  // of a polynomial
constexpr int kLeastLogDegree = 8;
constexpr int kLeastLogTransform = 7;  // ML-KEM transforms a polynomial's halves

template <int WordBits, int Units, int MaxDegree, bool Encodes = false>
struct Config {
  static_assert(WordBits == 30 || WordBits == 60, "a word is two or four digits");
  static_assert(is_power_of_two(Units) && Units <= 32, "1 to 32 units, a power of two");
  static_assert(is_power_of_two(MaxDegree) && MaxDegree >= 1024 && MaxDegree <= 16384,
                "the largest degree is a power of two from 1024 to 16384");

  static constexpr int kWordBits = WordBits;
  static constexpr unsigned kUnits = Units;
  static constexpr unsigned kMaxDegree = MaxDegree;
  static constexpr int kMaxLogDegree = bits_for(MaxDegree - 1);

  // A coefficient's room in a RAM and in a transfer. A row is at least one RAM wide.
  static constexpr unsigned kSlotBits = WordBits <= 32 && Units > 1 ? 32 : 64;
  static constexpr unsigned kLanes = 128 / kSlotBits;

  // A row has a coefficient for each unit. Its bank is the parity of its number, so the two rows
  // of a step, which differ in one bit, never share a bank.
  static constexpr unsigned kRowWords = Units * kSlotBits / 64;
  static constexpr int kTableRows = MaxDegree / Units;
  static constexpr int kBankRows = kTableRows / kBanks;

  // A complex product is four real ones, each of one unit at 60 bits and of three at 30.
  static constexpr bool kEncodes = Encodes;
  static constexpr unsigned kLentUnits = WordBits == 60 ? 4 : 12;
  static_assert(!Encodes || Units >= kLentUnits, "too few units to lend to the FFT");

  // A message is a line for each slot, which at 30 bits is twice a polynomial's room.
  static constexpr int kMessageBankLines = MaxDegree / 2 / kBanks;
  static constexpr int kMessageBankRows = kBankRows * 60 / WordBits;

  using Word = Bits<WordBits>;
  using Index = Bits<kMaxLogDegree>;  // of a coefficient or a twiddle
  using LaneMask = Bits<bits_for(Units - 1)>;
  using Row = std::array<Word, Units>;
};

}  // namespace ntt
}  // namespace fulgurite
