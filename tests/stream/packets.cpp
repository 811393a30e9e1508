// Calls a kernel on beats with TLAST and TKEEP. The arguments are its name and its numbers.
//
// A line of the input is a beat: its stream, TLAST, TKEEP and data. The output has such lines too,
// after one with the call's result and the number of beats that it left unread.
#include <fulgurite.hpp>
#include <functional>
#include <iostream>
#include <map>
#include <string>
#include <vector>

using namespace fulgurite::stream;

namespace {

#if __has_include(<ap_axi_sdata.h>)
using BlockBeat = ap_axiu<128, 2, 0, 0>;
#else
struct BlockBeat {
  __extension__ unsigned __int128 data;
  std::uint16_t keep;
  bool last;
};
#endif

struct Layer : ConvDefaults {
  static constexpr unsigned kChannels = 4, kFilters = 4, kSide = 2, kStride = 2, kMaxWidth = 8;
};

template <class Beat>
struct Streams {
  hls::stream<AxisBeat<64>> first;
  hls::stream<Beat> in, add, out;

  Streams() {
    std::string name;
    for (Word last = 0, keep = 0, low = 0, high = 0;
         std::cin >> name >> last >> keep >> low >> high;) {
      if (name == "first") {
        first.write(beat<AxisBeat<64>>(last, keep, low, high));
      } else {
        (name == "in" ? in : add).write(beat<Beat>(last, keep, low, high));
      }
    }
  }

  template <class Made>
  static Made beat(Word last, Word keep, Word low, Word high) {
    Made made{};
    made.data = high;
    for (int i = 0; i < 8; ++i) made.data <<= 8;
    made.data |= low;
    made.keep = keep;
    made.last = last;
    return made;
  }

  void show(bool result) {
    std::cout << result << ' ' << first.size() + in.size() + add.size() << '\n';
    while (!out.empty()) {
      Beat beat = out.read();
      std::cout << "out " << Word(beat.last) << ' ' << Word(beat.keep) << ' ' << Word(beat.data);
      for (int i = 0; i < 8; ++i) beat.data >>= 8;
      std::cout << ' ' << Word(beat.data) << '\n';
    }
  }
};

template <class Beat, class Call>
std::function<void()> on(Call call) {
  return [call] {
    Streams<Beat> streams;
    streams.show(call(streams));
  };
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::uint32_t> n;
  for (int i = 2; i < argc; ++i) n.push_back(std::stoul(argv[i]));
  const auto xts = [&](auto& s) {
    return aes_xts<XtsConfig<128, Direction::kForward>>(s.first, s.in, s.out, {n[0], n[1]});
  };
  const auto sized = [&](auto& s) { return sponge<ShakeConfig<256>>(s.in, s.out, n[0], n[1]); };
  const auto any = [&](auto& s) { return sponge<ShakeConfig<256>>(s.in, s.out, n[0]); };
  const auto conv = [&](auto& s) {
    return conv2d<Layer>(s.first, s.in, s.add, s.out, {n[0], n[1], n[2]});
  };
  const auto ntt = [&](auto& s) {
    using Ntt = NttConfig<30, 256, Direction::kForward>;
    return transform<Ntt>(s.in, s.out, n[0], smallest_root<Ntt>(n[0]), n[1]);
  };
  const std::map<std::string, std::function<void()>> calls = {
      {"xts8", on<AxisBeat<64>>(xts)},    {"xts16", on<BlockBeat>(xts)},
      {"sized", on<AxisBeat<64>>(sized)}, {"any", on<AxisBeat<64>>(any)},
      {"conv2d", on<AxisBeat<64>>(conv)}, {"ntt", on<AxisBeat<32>>(ntt)},
  };
  calls.at(argv[1])();
}
