// A kernel's ends of its streams, whose beats are plain numbers or have TLAST and TKEEP.
//
// A call works on *items*: sectors, images, polynomials, a message, a key. A packet is one or more
// whole items. It must end where the call does, and where an item ends within a beat.
#pragma once

#include <type_traits>
#include <utility>

#include "../common/bits.hpp"
#include "portable.hpp"

namespace fulgurite {
namespace stream {
namespace detail {

// Any struct with these members will do, as every release's ap_axiu and hls::axis have them.
template <class Beat, class = void>
struct HasSideChannels : std::false_type {};
template <class Beat>
struct HasSideChannels<Beat, decltype(void(&Beat::data), void(&Beat::keep), void(&Beat::last))>
    : std::true_type {};

template <class Number, class = void>
struct WidthOf : std::integral_constant<int, 8 * sizeof(Number)> {};
template <class Number>
struct WidthOf<Number, decltype(void(Number::width))> : std::integral_constant<int, Number::width> {
};

template <int Width>
using Unsigned =
    std::conditional_t<Width == 16, std::uint16_t,
                       std::conditional_t<Width == 32, std::uint32_t,
                                          std::conditional_t<Width == 64, Word, Wide<128>>>>;

template <class Beat>
struct BeatFormat {
  static constexpr int kWidth = WidthOf<decltype(Beat::data)>::value;
  static constexpr int kBytes = kWidth / 8;
  static_assert(kWidth == 16 || kWidth == 32 || kWidth == 64 || kWidth == 128,
                "TDATA has 16, 32, 64 or 128 bits");

  using Data = Unsigned<kWidth>;

  static unsigned keep_for(int bytes) { return (1U << (bytes < kBytes ? bytes : kBytes)) - 1; }
};

template <class Data, class Field>
void unpack(const Field& field, Data& data) {
  data = static_cast<Data>(static_cast<Word>(field));
}
template <class Field>
void unpack(const Field& field, Wide<128>& data) {
  data.word[0] = static_cast<Word>(field);
  data.word[1] = static_cast<Word>(field >> 64);
}

template <class Data, class Field>
void pack(Data data, Field& field) {
  field = data;
}
template <class Field>
void pack(const Wide<128>& data, Field& field) {
  field = Word{data.word[1]};
  field <<= 64;
  field |= Word{data.word[0]};
}

// Does nothing to a beat that lacks the signal.
template <class Beat, class Setter>
auto set_if_present(Beat& beat, Setter set, int /*preferred*/) -> decltype(set(beat)) {
  set(beat);
}
template <class Beat, class Setter>
void set_if_present(Beat& /*beat*/, Setter /*set*/, long /*otherwise*/) {}

// Of plain beats, among which only the call's arguments say where an item ends.
template <class Beat, bool = HasSideChannels<Beat>::value>
class Reader {
 public:
  using Data = Beat;

  explicit Reader(hls::stream<Beat>& beats) : beats_(beats) {}

  Data read(int /*bytes*/ = sizeof(Data)) { return beats_.read(); }
  static bool end_item(bool ends_call) { return ends_call; }
  static bool intact() { return true; }

 private:
  hls::stream<Beat>& beats_;
};

// Never reads past a packet of the wrong length, and always to its end.
template <class Beat>
class Reader<Beat, true> {
  using Format = BeatFormat<Beat>;

 public:
  using Data = typename Format::Data;

  explicit Reader(hls::stream<Beat>& beats) : beats_(beats) {}

  // The item's next beat, of which `bytes` count. What the packet lacks is zeros.
  Data read(int bytes = Format::kBytes) {
    Data data{};
    if (bytes <= 0) return data;
    bool fits = false;
    if (!ended_) {
      const Beat beat = beats_.read();
      ended_ = beat.last != 0;
      open_ = !ended_;
      fits = static_cast<unsigned>(beat.keep) == Format::keep_for(bytes) &&
             (ended_ || bytes >= Format::kBytes);
      if (fits) unpack(beat.data, data);
    }
    intact_ = intact_ && fits;
    return data;
  }

  // Says whether the packet ends with the item.
  bool end_item(bool ends_call) {
    const bool must_end = ends_call || !intact_;
    const bool ends = ended_ || must_end;
    while (must_end && open_) {
      FULGURITE_VITIS(pipeline II = 1)
      intact_ = false;
      open_ = beats_.read().last == 0;
    }
    ended_ = false;
    return ends;
  }

  // Whether every packet so far had a right length.
  bool intact() const { return intact_; }

 private:
  hls::stream<Beat>& beats_;
  bool open_ = false, ended_ = false, intact_ = true;
};

template <class Beat, bool = HasSideChannels<Beat>::value>
class Writer {
 public:
  using Data = Beat;

  explicit Writer(hls::stream<Beat>& beats) : beats_(beats) {}

  void write(const Data& data, int /*bytes*/ = sizeof(Data)) { beats_.write(data); }
  static void end_item(bool /*ends_packet*/) {}

 private:
  hls::stream<Beat>& beats_;
};

// Runs a beat behind, since the input may say only later that a result was its packet's last.
template <class Beat>
class Writer<Beat, true> {
  using Format = BeatFormat<Beat>;

 public:
  using Data = typename Format::Data;

  explicit Writer(hls::stream<Beat>& beats) : beats_(beats) {}

  void write(const Data& data, int bytes = Format::kBytes) {
    if (bytes <= 0) return;
    send(false);
    held_ = data;
    keep_ = Format::keep_for(bytes);
  }

  void end_item(bool ends_packet) {
    send(ends_packet || keep_ != Format::keep_for(Format::kBytes));
    keep_ = 0;
  }

 private:
  void send(bool last) {
    if (keep_ == 0) return;
    Beat beat{};
    pack(held_, beat.data);
    beat.keep = keep_;
    beat.last = last;
    set_if_present(
        beat, [](auto& b) -> decltype(void(b.strb = 0)) { b.strb = b.keep; }, 0);
    set_if_present(
        beat, [](auto& b) -> decltype(void(b.user = 0)) { b.user = 0; }, 0);
    set_if_present(
        beat, [](auto& b) -> decltype(void(b.id = 0)) { b.id = 0; }, 0);
    set_if_present(
        beat, [](auto& b) -> decltype(void(b.dest = 0)) { b.dest = 0; }, 0);
    beats_.write(beat);
  }

  hls::stream<Beat>& beats_;
  Data held_{};
  unsigned keep_ = 0;  // nothing is held at zero
};

template <class Beat, class Data>
constexpr bool carries() {
  return std::is_same<typename Reader<Beat>::Data, Data>::value;
}

}  // namespace detail
}  // namespace stream
}  // namespace fulgurite
