// The Sweeper's side of the message: moves slots in and out, sends the Fourier unit its turns, lets
// the lanes read and write coefficients, and remembers whether any was out of range.
//
// Like a sweep, it gives the transfer a line for each that it took, once that line's work is done.
#pragma once

#include <array>
#include <cstdint>

#include "../platform/ports.hpp"
#include "fourier.hpp"
#include "message_walker.hpp"

namespace fulgurite {
namespace ntt {

template <class Config>
class Coder {
  using Word = typename Config::Word;
  using Walker = MessageWalker<Config, Fourier<Config>::kLoop>;
  using Number = typename Walker::Number;
  static constexpr unsigned kLanes = Config::kLanes;
  static constexpr int kSpareBits = 64 - kFixedBits;
  static constexpr int kByteAt = 49;  // leaves a sign, and room for the FFT and for an offset

 public:
  struct In {
    Stream<Line> line;
    LineAccess<Config> read;            // the lanes want these coefficients
    Stream<LineWords<Config>> results;  // the lanes'
    Word expected;
    LinePair<Config> pair;
    Outcome outcome;
  };
  struct Out {
    Task<Config> task;
    Turn turn;
    Complex twiddle;
    PairRead<Config> read;
    Put<Config> put;
    FULGURITE_PINS(task, turn, twiddle, read, put)
  };

  Out outputs() const {
    Turn turn = turns_.template aged<1>();
    turn.valid = turn.valid && computes_;
    return {task_, turn, operands_.aged(), read_, put_};
  }

  bool ready() const { return walker_.ready(); }
  bool computes() const { return computes_; }
  bool touches_message() const { return touches_message_; }
  const Stream<Line>& result() const { return result_; }

  // A line's worth, from the pair that `read` asked for.
  LineWords<Config> coefficients(const LinePair<Config>& pair) const {
    if (kLanes == 2) return pair[0];
    LineWords<Config> words;
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      const LineWords<Config>& line = pair[lane / 2];
      words[lane] = choose(reads_upper_, line[(2 * lane + 1) % kLanes], line[2 * lane % kLanes]);
    }
    return words;
  }

  static bool can_run(const Sweep& sweep) {
    return Config::kEncodes && sweep.coding <= Coding::kStore &&
           sweep.log_degree >= kLeastLogDegree && sweep.log_degree <= Config::kMaxLogDegree;
  }

  void start(const Sweep& sweep, bool touches_message, bool takes_results) {
    const unsigned coding = sweep.coding;
    if (coding_ == Coding::kStore) doubted_ = false;
    coding_ = coding;
    touches_message_ = touches_message;
    takes_results_ = takes_results;
    computes_ = coding >= Coding::kInverseFft && coding <= Coding::kFft;
    task_.inverse = coding == Coding::kInverseFft || coding == Coding::kRound;
    task_.edge = coding == Coding::kRound || coding == Coding::kLift;
    task_.bias = sweep.unit_value;
    task_.kept_bits = ~std::uint64_t{0} << sweep.bits;
    radix_ = Config::kWordBits < kFixedBits ? +sweep.scalar : 0;
    reads_upper_ = sweep.reads_upper;
    keeps_upper_ = sweep.keeps_upper;
    check_ = sweep.check;
    slots_ = (1U << sweep.log_degree) / 2;
    written_ = {};
    walker_.start(coding, sweep.log_degree);
  }

  void tick(const In& in) {
    answer(in);
    check(in);
    write(in.results);

    const bool codes = coding_ != Coding::kNone;
    const Pair<Config> visited =
        Pair<Config>::of(line_of(visit_.top), line_of(visit_.bottom), slots_);
    read_ = {Bit(in.read.enable || visit_.turn.valid),
             choose(codes, visited, pair_of(in.read.line))};
    turns_.tick(visit_.turn);
    operands_.tick(operand());

    const bool advances = walker_.advances();
    if (in.line.valid) {
      held_ = in.line.data;
    } else if (advances) {
      pass_slot();
    }
    visit_ = walker_.tick(in.line.valid);
  }

 private:
  bool loads() const { return coding_ != Coding::kNone && coding_ < Coding::kInverseFft; }

  unsigned line_of(Number number) const { return number / 2 | (number.bit(0) ? slots_ / 2 : 0); }

  // The one or two lines that hold the coefficients of a sweep's line.
  Pair<Config> pair_of(unsigned line) const {
    const unsigned top = line * kLanes / 2;
    return Pair<Config>::of(top, top, slots_);
  }

  // The slot or the twiddle that the held line shows now.
  Complex operand() const {
    const Complex whole{Fixed(held_.word[0] >> kSpareBits), Fixed(held_.word[1] >> kSpareBits)};
    const Bits<8> byte(held_.word[0]);
    const Bits<9> pixel(byte | unsigned{coding_ == Coding::kLoadInt8 && byte.bit(7)} << 8);
    if (coding_ == Coding::kLoadReal) return {whole.real, {}};
    if (coding_ == Coding::kLoadInt8 || coding_ == Coding::kLoadUint8) {
      return {Fixed(static_cast<std::uint64_t>(pixel.as_signed()) << kByteAt), {}};
    }
    const Fixed radix(std::uint64_t{radix_} << (kFixedBits - Config::kWordBits));
    return choose(task_.edge, Complex{radix, {}}, whole);
  }

  void pass_slot() {
    if (coding_ == Coding::kLoadReal) {
      held_.word[0] = held_.word[1];
    } else if (loads()) {
      held_.word[0] = held_.word[0] >> 8 | held_.word[1] << 56;
      held_.word[1] = held_.word[1] >> 8;
    }
  }

  // One unit in the last place short of the exact conjugate, which needs no adder.
  static Complex conjugate_if(bool conjugates, const Complex& z) {
    return {z.real, Fixed(conjugates ? ~z.imaginary : +z.imaginary)};
  }

  void write(const Stream<LineWords<Config>>& results) {
    if (loads()) {
      const Turn turn = turns_.template aged<1>();
      const bool conjugates = turn.odd && coding_ == Coding::kLoadComplex;
      put_.enable = turn.valid;
      put_.pair = read_.pair;
      put_.words = {Bits<kLanes>(ones(kLanes)), {}};
      put_.lines[0] = words_of<Config>(conjugate_if(conjugates, operands_.aged()));
    } else {
      const Bits<kLanes> halves(kLanes == 2 ? 3 : keeps_upper_ ? 10 : 5);
      put_.enable = results.valid && takes_results_;
      put_.pair = pair_of(written_);
      put_.words = {halves, only_if(kLanes > 2, halves)};
      for (unsigned lane = 0; lane < kLanes; ++lane)
        put_.lines[0][lane] = results.data[lane * 2 / kLanes];
    }
    for (unsigned lane = 0; kLanes > 2 && lane < kLanes; ++lane) {
      put_.lines[1][lane] = results.data[(2 + lane / 2) % kLanes];
    }
    written_ += results.valid;
  }

  void check(const In& in) {
    doubted_ = doubted_ || in.outcome.overflow || strays_ != 0;
    unsigned strays = 0;
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      const Word wrong(in.results.data[lane] ^ only_if(check_ == Check::kEqual, in.expected));
      strays |= unsigned{(wrong & task_.kept_bits) != 0} << lane;
    }
    strays_ = in.results.valid && check_ != Check::kNone ? strays : 0;
  }

  void answer(const In& in) {
    const Turn turn = turns_.aged();
    const Complex slot = conjugate_if(turn.odd, complex_of<Config>(in.pair[0]));
    result_.valid = computes_ ? +in.outcome.spent : turn.valid && turn.spends;
    result_.data = {};
    if (coding_ == Coding::kStore) {
      result_.data.word[0] = slot.real << kSpareBits | doubted_;
      result_.data.word[1] = slot.imaginary << kSpareBits;
    }
  }

  Bits<4> coding_;
  Bits<2> check_;
  Bit touches_message_, takes_results_, computes_, reads_upper_, keeps_upper_, doubted_;
  Bits<kLanes> strays_;
  Task<Config> task_;
  Word radix_;
  typename Config::Index slots_;
  decltype(LineAccess<Config>::line) written_;
  Walker walker_;
  Line held_;
  typename Walker::Visit visit_;
  Delay<Turn, 1 + kLineLatency> turns_;
  Delay<Complex, 2> operands_;
  PairRead<Config> read_;
  Put<Config> put_;
  Stream<Line> result_;
};

}  // namespace ntt
}  // namespace fulgurite
