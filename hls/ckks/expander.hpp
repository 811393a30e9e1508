// Makes the uniform half of a key or ciphertext from its seed, so that it is never in memory.
//
// It stands between the DMA's reader and the NTT's sweeper, and passes lines a clock later. After
// an `expand`, the next transfer's lines give way to uniform ones, at 512 words in 783 clocks.
// The sampler's next command cancels what is left of that.
#pragma once

#include "../common/select.hpp"
#include "../common/skid.hpp"
#include "../dma/layout.hpp"
#include "../platform/ports.hpp"
#include "picker.hpp"
#include "reducer.hpp"

namespace fulgurite {
namespace ckks {

// The NTT engine's words have W bits, and take SlotBits in a line.
template <int W, unsigned SlotBits>
class Expander {
 public:
  struct In {
    Dispatch command;
    Stream<Word> word;
    Stream<Line> read;
    Bit lines_ready;
    FULGURITE_PINS(command, word, read, lines_ready)
  };
  struct Out {
    Bit expanding;
    Page page;
    Bit word_ready, read_ready;
    Stream<Line> lines;
    FULGURITE_PINS(expanding, page, word_ready, read_ready, lines)
  };

  Out outputs() const {
    return {Bit(picker_.wants_words()), picker_.page(), Bit(uniform_.ready() || !picker_.running()),
            Bit(read_.ready()), head()};
  }

  void tick(const In& in) {
    const bool sent = head().valid && in.lines_ready, moves = uniform_.ready();
    read_.tick(in.read, sent);
    if (due_ || replacing_) {
      uniform_.tick(packed_, sent && replacing_);
      if (moves) reduce_and_pack();
      picker_.tick(in.word, moves);
    }
    if (sent && replacing_) {
      replacing_ = more_lines_ != 0;
      more_lines_ -= 1;
    }
    if (in.command.valid) follow(in.command);
  }

 private:
  static constexpr unsigned kLanes = 128 / SlotBits;
  static constexpr int kLatency = Reducer<W>::kLatency;

  Stream<Line> head() const {
    return {Bit(read_.head().valid && (uniform_.head().valid || !replacing_)),
            choose(replacing_, uniform_.head().data, read_.head().data)};
  }

  void reduce_and_pack() {
    const bool reduced = reducing_.bit(kLatency - 1);
    packed_.valid = reduced && lane_ == kLanes - 1;
    if (reduced) shift_in(reducer_.result());
    lane_ += reduced;
    reducer_.tick(picker_.picked().data, modulus_);
    reducing_ = reducing_ << 1 | picker_.picked().valid;
  }

  void shift_in(std::uint64_t slot) {
    constexpr unsigned kRest = 64 - SlotBits;
    auto& words = packed_.data.word;
    words[0] = words[0] >> 1 >> (SlotBits - 1) | words[1] << kRest;
    words[1] = words[1] >> 1 >> (SlotBits - 1) | slot << kRest;
  }

  void follow(const Dispatch& command) {
    const unsigned unit = unit_of(command.opcode());
    if (unit == unit_of(dma::Copy::kOpcode) && due_) {
      due_ = false;
      replacing_ = true;
    }
    if (unit == unit_of(Expand::kOpcode)) cancel();
    if (command.is(Expand::kOpcode)) start(Expand::decode(command.words));
  }

  void cancel() {
    picker_.stop();
    due_ = replacing_ = packed_.valid = Bit(false);
    reducing_ = 0;
    lane_ = 0;
    uniform_ = {};
  }

  void start(const Expand& command) {
    picker_.start(command);
    due_ = true;
    modulus_ = command.modulus;
    more_lines_ = ~(~0U << command.log_degree) / kLanes;
  }

  Bit due_, replacing_;
  Bits<14> more_lines_;
  Bits<W> modulus_;
  Picker picker_;
  Reducer<W> reducer_;
  Bits<kLatency> reducing_;  // a bit for each of its stages that holds a word
  Bits<bits_for(kLanes - 1)> lane_;
  Stream<Line> packed_;
  Skid<Line> uniform_, read_;
};

}  // namespace ckks
}  // namespace fulgurite
