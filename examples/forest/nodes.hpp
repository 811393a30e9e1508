// What the words of a piece mean. pieces.py and sections.py write them.
//
// A branch has 32 bits and a leaf 16. Branches stand in breadth-first order, and so do the leaves
// behind them, so one small number finds both children of either kind.
//
// A complete tree of depth 10 needs no such number. Branch i has the children 2i and 2i + 1, and
// leaf j lies in the spare bits of branch j.
#pragma once

#include "ports.hpp"

namespace fulgurite {
namespace forest {

constexpr unsigned kFirstLowestBranch = 512;  // of a complete tree

struct Header {
  Bits<10> words;  // 0 only pads the model to a whole line
  PieceAddress leaves;
  Bit complete;

  static Header decode(std::uint64_t word) {
    return {Bits<10>(word), PieceAddress(word >> 16), Bit(word >> 32)};
  }
};

struct Place {
  Bit is_leaf;
  PieceAddress address;
};

// A column holds its value's rank in its highest bits but one. The highest says that it is missing.
// The bits of `bound` below the rank belong to the column's number, and never decide.
struct Test {
  Bits<15> bound;
  Bit missing_goes_left;

  bool goes_left(Bits<16> value) const {
    return value.bit(15) ? missing_goes_left != 0 : Bits<15>(value) <= bound;
  }
};

struct Branch {
  Bits<32> bits;

  unsigned column(const Batch& batch) const { return bits & batch.column_mask; }
  Test test() const { return {Bits<15>(bits >> 5), Bit(bits >> 20)}; }

  Place child(PieceAddress own, const Piece& piece, bool right) const {
    const unsigned index = own / 2;
    if (piece.complete)
      return {Bit(index >= kFirstLowestBranch), PieceAddress(4 * index + 2 * right)};

    const Bits<9> queued(bits >> 21);  // branches after this one, and before its children
    const bool is_leaf = bits.bit(30 + right);
    const bool second = right && bits.bit(30) == bits.bit(31);
    const unsigned leaf = piece.leaves + index - queued + second;
    return {Bit(is_leaf), PieceAddress(is_leaf ? leaf : 2 * (index + queued + 1 + second))};
  }
};

// A weight for one class, whose number is in its lowest bits. A leaf that votes for several classes
// has `more` set, and the address of a list instead. In the list, all but the last have it set.
struct Leaf {
  Bits<16> bits;

  static Leaf within(Branch branch) { return {Bits<16>(branch.bits >> 21 << 4)}; }

  bool more() const { return bits.bit(15); }
  PieceAddress list() const { return PieceAddress(bits); }
  unsigned voted(const Batch& batch) const { return bits & batch.class_mask; }
  Bits<15> weight(const Batch& batch) const { return Bits<15>(bits & ~batch.class_mask); }
};

}  // namespace forest
}  // namespace fulgurite
