// Fills an area of the scratchpad with noise, for the NTT engine's sweeps to add.
//
// It starts when it leaves reset. Rate: a coefficient in 63 of 64 clocks. Only the chunks that it
// drops change its time.
#pragma once

#include <array>
#include <cstdint>

#include "../common/select.hpp"
#include "../scratchpad/ports.hpp"
#include "datapath.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace ckks {

template <unsigned MaxDegree>
class Sampler {
 public:
  struct In {
    Bits<4> log_degree;
    Bit area;
    Stream<Word> word;
    FULGURITE_PINS(log_degree, area, word)
  };
  struct Out {
    Bit word_ready;
    scratchpad::WordWrite write;
    Bit done;
    FULGURITE_PINS(word_ready, write, done)
  };

  Out outputs() const { return {Bit(wants_word()), write_, done_}; }

  void tick(const In& in) {
    store(in.area);
    last_ = ~(~0U << in.log_degree);
    draw_ = {Bit(tally_.valid && !tally_.data.rejected()), tally_.data.draw().byte()};
    tally_ = {chunk_.valid, Tally::of(chunk_.data)};
    cut(in.word);
  }

 private:
  static_assert(4 * kChunkBits == 3 * 64, "three words make four chunks");

  bool wants_word() const { return quarter_ != 3; }

  void cut(const Stream<Word>& in) {
    const std::uint64_t word = in.data, held = held_;
    const std::array<Chunk, 4> chunks{Chunk(word), Chunk(held >> 48 | word << 16),
                                      Chunk(held >> 32 | word << 32), Chunk(held >> 16)};
    chunk_ = {Bit(in.valid || !wants_word()), pick(chunks, quarter_)};
    quarter_ += chunk_.valid;
    if (in.valid) held_ = word;
  }

  void store(bool area) {
    const bool stores = draw_.valid && !full_;
    write_.enable = stores && next_ % ntt::kDrawsInWord == ntt::kDrawsInWord - 1;
    write_.address = ntt::noise_word(MaxDegree, area, next_);
    if (stores) write_.data = write_.data >> 8 | std::uint64_t{draw_.data} << 56;
    done_ = stores && next_ == last_;
    if (done_) full_ = true;
    next_ += stores;
  }

  Word held_;
  Bits<2> quarter_;
  Stream<Chunk> chunk_;
  Stream<Tally> tally_;
  Stream<Bits<8>> draw_;
  Bits<bits_for(MaxDegree - 1)> next_, last_;
  scratchpad::WordWrite write_;
  Bit full_, done_;
};

}  // namespace ckks
}  // namespace fulgurite
