// Makes every packet as long as a core expects, so that a wrong one cannot shift the next.
//
// A short packet is filled up with zeros and a long one is cut. Either ends as `bad`.
// Rate: a beat a clock, with no gap between packets. Latency: one clock.
#pragma once

#include "../common/select.hpp"
#include "../common/skid.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace ip {

// It may change only between packets.
template <int Width>
struct Length {
  Bits<32> last_beat;          // one less than there are
  Bits<Width / 8> final_keep;  // of that beat
  FULGURITE_PINS(last_beat, final_keep)
};

template <int Width>
class Framer {
 public:
  struct In {
    Length<Width> length;
    Stream<Beat<Width>> beats;
    Bit framed_ready;
    FULGURITE_PINS(length, beats, framed_ready)
  };
  struct Out {
    Bit beats_ready;
    Stream<Beat<Width>> framed;
    Bit wrong_length;  // for a clock
    FULGURITE_PINS(beats_ready, framed, wrong_length)
  };

  Out outputs() const { return {Bit(out_.ready() && !filling_), out_.head(), wrong_length_}; }

  void tick(const In& in) {
    const Beat<Width>& beat = in.beats.data;
    const bool steps = out_.ready() && (filling_ || in.beats.valid);
    const bool last = beat_ == in.length.last_beat;
    const bool fits = last ? beat.last && beat.keep == in.length.final_keep : !beat.last;

    Stream<Beat<Width>> framed;
    framed.valid = steps && !cutting_;
    framed.data.data = choose(filling_, Wide<Width>{}, beat.data);
    framed.data.keep = last ? std::uint64_t{in.length.final_keep} : +Beat<Width>::kFull;
    framed.data.last = last;
    framed.data.bad = filling_ || !fits || beat.bad;
    out_.tick(framed, in.framed_ready);

    wrong_length_ = framed.valid && !filling_ && !fits;
    if (!steps) return;
    if (cutting_) {
      cutting_ = !beat.last;
      return;
    }
    cutting_ = last && !filling_ && !beat.last;
    filling_ = !last && (filling_ || beat.last);
    beat_ = last ? 0 : beat_ + 1;
  }

 private:
  Skid<Beat<Width>> out_;
  Bits<32> beat_;
  Bit filling_, cutting_, wrong_length_;
};

}  // namespace ip
}  // namespace fulgurite
