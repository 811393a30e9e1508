// One Keccak state and its permutation, as a stage of four clocks in the pieces' pipeline.
//
// A block gathers in a buffer while the one before it is permuted, and is added in that
// permutation's last clock. The Cutter spaces the pieces so that none comes too early.
//
// Lines are chosen by zeroing the others in a register, whose reset does that without a LUT.
#pragma once

#include <array>

#include "../common/select.hpp"
#include "../dma/datapath.hpp"
#include "datapath.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace keccak {

template <int LaneBits, unsigned RoundsInClock>
class Core {
 public:
  struct In {
    Stream<Piece> piece;
    FULGURITE_PINS(piece)
  };
  struct Out {
    Stream<Piece> piece;
    FULGURITE_PINS(piece)
  };

  Out outputs() const {
    Line squeezed;
    for (const Line& line : squeezed_) squeezed = squeezed ^ line;
    squeezed = dma::keep_bytes(squeezed, squeezed_bytes_);
    squeezed.word[0] = squeezed.word[0] & ~std::uint64_t{beyond_slice_};
    Stream<Piece> piece = leaving_;
    piece.data.data = piece.data.data ^ squeezed;
    return {piece};
  }

  void tick(const In& in) {
    squeeze();
    update_state();
    prepare();
    receive(in.piece);
  }

 private:
  static constexpr int kLanesInWord = 64 / LaneBits;
  static constexpr int kLanesInLine = 128 / LaneBits;
  static constexpr int kLines = (kLanes + kLanesInLine - 1) / kLanesInLine;
  static constexpr int kTail = LaneBits == kNarrowLane ? kLanes - kLanesInLine : kLanes;

  static std::uint64_t lane_of(const Line& line, int lane) {
    return line.word[lane % kLanesInLine / kLanesInWord] >> (lane % kLanesInWord * LaneBits);
  }

  std::array<Line, kLines> state_lines() const {
    std::array<Line, kLines> lines{};
    for (int lane = 0; lane < kLanes; ++lane) {
      Bits<64>& word = lines[lane / kLanesInLine].word[lane % kLanesInLine / kLanesInWord];
      word = word | std::uint64_t{state_[lane]} << (lane % kLanesInWord * LaneBits);
    }
    return lines;
  }

  static Order order_of(const Stream<Piece>& piece) {
    return choose(piece.valid, piece.data.route.orders[0], Order{});
  }

  void receive(const Stream<Piece>& piece) {
    const Route& route = piece.data.route;
    received_ = piece;
    adding_ = 0;
    if (order_of(piece).action != kAbsorb) return;

    const unsigned line = route.orders[0].line;
    put(block_, line, piece.data.data);
    const unsigned filled = filled_ | 1U << line;
    adding_ = route.ends_block ? filled : 0;
    filled_ = route.ends_block ? 0 : filled;
  }

  // Makes a register of everything that the state's next clock depends on.
  void prepare() {
    const Order order = order_of(received_);
    acting_ = received_;
    for (int line = 0; line < kLines; ++line) {
      added_[line] = choose(adding_.bit(line), block_[line], Line{});
    }
    clearing_ = order.action == kClear;
    clearing_tail_ = order.action == kClearTail;
    starting_ = order.rounds;
    beyond_ = ~(~0U << rounds_left_);
  }

  void update_state() {
    const State<LaneBits> permuted = advanced(state_, rounds_left_, beyond_);
    for (int lane = 0; lane < kLanes; ++lane) {
      const bool zeroed = clearing_ || (lane >= kTail && clearing_tail_);
      state_[lane] = zeroed ? 0 : permuted[lane] ^ lane_of(added_[lane / kLanesInLine], lane);
    }
    rounds_left_ = rounds_left_ > RoundsInClock ? rounds_left_ - RoundsInClock : +starting_;

    acted_ = acting_;
    squeezing_ = order_of(acted_).action == kSqueeze ? 1U << acted_.data.route.orders[0].line : 0;
  }

  void squeeze() {
    const Route& route = acted_.data.route;
    leaving_ = acted_;
    for (unsigned core = 0; core < kCores; ++core) {
      leaving_.data.route.orders[core] =
          choose(core + 1 < kCores, route.orders[(core + 1) % kCores], Order{});
    }
    const std::array<Line, kLines> lines = state_lines();
    for (int line = 0; line < kLines; ++line) {
      squeezed_[line] = choose(squeezing_.bit(line), lines[line], Line{});
    }
    squeezed_bytes_ = first_bytes(route.count);
    beyond_slice_ = 0xffU << bits_in_slice(route.split);
  }

  State<LaneBits> state_;
  Rounds rounds_left_, starting_;
  Bits<RoundsInClock> beyond_;  // bit n: more than n rounds are left
  std::array<Line, kLines> block_, added_, squeezed_;
  Bits<kLines> filled_, adding_, squeezing_;  // a bit for each line
  Bit clearing_, clearing_tail_;
  Bits<kLineBytes> squeezed_bytes_;
  Bits<8> beyond_slice_;
  Stream<Piece> received_, acting_, acted_, leaving_;
};

}  // namespace keccak
}  // namespace fulgurite
