// GCM's product in GF(2^128) (SP 800-38D, section 6.3), by a factor H that seldom changes.
//
// Write H / p, with p the field's polynomial, as a series s[0] / x + s[1] / x^2 + ... The series of
// A * H is then a Toeplitz matrix of s times the bits of A, and ten XORs turn it back into a block:
// nothing is left to reduce.
//
// The matrix is 8 by 8 tiles of 16 by 16 bits, and equal along each diagonal. A tile's product is
// halved four times by Karatsuba's rule, transposed:
//
//   | M  U | | a |   | (U + M) b + M (a + b) |
//   | L  M | | b | = | (M + L) a + M (a + b) |
//
// That leaves 81 ANDs of a tile's 256. The sums of U, M and L are made once for each H.
#pragma once

#include <array>
#include <cstdint>

#include "datapath.hpp"

namespace fulgurite {
namespace aes {
namespace ghash {

constexpr int kTileBits = 16;
constexpr int kTiles = 128 / kTileBits;  // along a side
constexpr int kDiagonals = 2 * kTiles - 1;

// One side of a tile's 81 ANDs, in 16 fields of 16 bits. Bit n of a field's number says that it is
// the shared term, M (a + b), of halving n. A shared term fills only the lower halves.
using Terms = Wide<256>;
using Matrix = std::array<Terms, kDiagonals>;

// The lower half of every group of 2 * Half bits.
template <int Half>
constexpr std::uint64_t lower(std::uint64_t bits) {
  return bits & (~std::uint64_t{0} / ((std::uint64_t{1} << Half) + 1));
}

template <int Half>
constexpr std::uint64_t swap_halves(std::uint64_t bits) {
  return (lower<Half>(bits) << Half) | lower<Half>(bits >> Half);
}

template <int Half>
constexpr std::uint64_t add_halves(std::uint64_t bits) {
  return lower<Half>(bits ^ (bits >> Half));
}

template <int Half>
constexpr std::uint64_t to_both_halves(std::uint64_t bits) {
  return lower<Half>(bits) | (lower<Half>(bits) << Half);
}

// A tile is given by the 31 terms of the series that it holds.
inline Terms tile_terms(std::uint32_t series) {
  Terms terms;
  for (int field = 0; field < 16; ++field) {
    std::uint64_t sums = series;
    for (int halving = 0; halving < 4; ++halving) {
      const bool shared = ((field >> halving) & 1) != 0;
      sums = (sums >> (8 >> halving)) ^ (shared ? 0 : sums);
    }
    Bits<64>& word = terms.word[field / 4];
    word = word | (sums & low_mask(kTileBits)) << (kTileBits * (field % 4));
  }
  return terms;
}

inline Terms vector_terms(std::uint64_t bits) {
  bits = swap_halves<8>(bits) | add_halves<8>(bits) << 16;
  bits = swap_halves<4>(bits) | add_halves<4>(bits) << 32;
  const std::uint64_t own = swap_halves<2>(bits);
  const std::uint64_t shared = add_halves<2>(bits);
  return {{Bits<64>(swap_halves<1>(own)), Bits<64>(swap_halves<1>(shared)),
           Bits<64>(add_halves<1>(own)), Bits<64>(add_halves<1>(shared))}};
}

inline std::uint64_t add_terms(const Terms& terms) {
  const std::uint64_t own = terms.word[0] ^ to_both_halves<1>(terms.word[2]);
  const std::uint64_t shared = terms.word[1] ^ to_both_halves<1>(terms.word[3]);
  std::uint64_t bits = own ^ to_both_halves<2>(shared);
  bits ^= to_both_halves<4>(bits >> 32);
  bits ^= to_both_halves<8>(bits >> 16);
  return bits & low_mask(kTileBits);
}

// Long division by p = x^128 + x^7 + x^2 + x + 1, on big-endian numbers, whose bit 0 is x^127. The
// low bits of a remainder are the series' next terms, and this gives the remainder 16 terms on.
inline Block next_remainder(const Block& remainder) {
  const std::uint64_t terms = remainder.word[0] << (64 - kTileBits);
  return make_block(
      (remainder.word[0] >> kTileBits) | (remainder.word[1] << (64 - kTileBits)),
      (remainder.word[1] >> kTileBits) ^ terms ^ (terms >> 1) ^ (terms >> 2) ^ (terms >> 7));
}

inline Block block_of_series(const Block& series) {
  const std::uint64_t first = series.word[0];
  return big_endian(
      make_block(first, series.word[1] ^ (first << 57) ^ (first << 62) ^ (first << 63)));
}

inline Block multiply(const Block& block, const Matrix& matrix) {
  const Block number = big_endian(block);
  std::array<Terms, kTiles> columns;
  for (int column = 0; column < kTiles; ++column) {
    const std::uint64_t bits = number.word[column / 4] >> (kTileBits * (column % 4));
    columns[column] = vector_terms(bits & low_mask(kTileBits));
  }
  Block series;
  for (int row = 0; row < kTiles; ++row) {
    Terms sums;
    for (int i = 0; i < Terms::kWords; ++i) {
      const auto term = [&](int column) {
        return matrix[row - column + kTiles - 1].word[i] & columns[column].word[i];
      };
      // Eight products fill three six-input LUTs exactly.
      sums.word[i] =
          (term(0) ^ term(1) ^ term(2)) ^ (term(3) ^ term(4) ^ term(5)) ^ (term(6) ^ term(7));
    }
    Bits<64>& word = series.word[row / 4];
    word = word | add_terms(sums) << (kTileBits * (row % 4));
  }
  return block_of_series(series);
}

}  // namespace ghash
}  // namespace aes
}  // namespace fulgurite
