// Starts all lanes on each piece that is loaded, and frees its half when the last has finished.
#pragma once

#include <array>

#include "ports.hpp"

namespace fulgurite {
namespace forest {

template <int Lanes>
class Pacer {
 public:
  struct In {
    Stream<Piece> loaded;
    std::array<Bit, Lanes> busy;
    FULGURITE_PINS(loaded, busy)
  };
  struct Out {
    Piece piece;
    Bit start, freed;
    FaultCode fault;
    FULGURITE_PINS(piece, start, freed, fault)
  };

  Out outputs() const { return {walking_.data, start_, freed_, fault_}; }

  void tick(const In& in) {
    freed_ = walking_.valid && !start_ && !busy_;
    unsigned busy = start_;
    for (const Bit& lane : in.busy) busy |= lane;
    busy_ = busy;

    if (clocks_.bit(kPatienceBits)) fault_ = platform::Fault::kBadCommand;
    clocks_ = busy_ ? clocks_ + 1 : 0;

    start_ = false;
    if (freed_ || !walking_.valid) {
      walking_ = waiting_;
      start_ = waiting_.valid;
      waiting_.valid = false;
    }
    if (in.loaded.valid) waiting_ = in.loaded;
  }

 private:
  // 256 records that each visit all of a piece take fewer clocks. Only a piece with a circle in it
  // takes more.
  static constexpr int kPatienceBits = 19;

  Stream<Piece> waiting_, walking_;
  Bit start_, busy_, freed_;
  Bits<kPatienceBits + 1> clocks_;
  FaultCode fault_;
};

}  // namespace forest
}  // namespace fulgurite
