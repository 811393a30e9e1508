// The Keccak sponge (FIPS 202, section 4) on Keccak-f[400] or f[1600]: SHA-3, SHAKE, plain Keccak.
//
//   in, out: a lane a beat. A short last lane is padded: with zeros in `out`.
//
// Vitis is asked for a lane a clock, and then for RoundsPerClock rounds a clock.
#pragma once

#include <type_traits>

#include "../keccak/datapath.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace stream {

// Suffix holds the domain bits and the first bit of pad10*1, lowest first: 0x01 for plain Keccak.
template <int Width, int RateBits, unsigned Suffix, int RoundsPerClock = 1>
struct SpongeConfig {
  static constexpr int kLaneBits = Width / keccak::kLanes;
  static constexpr unsigned kLaneBytes = kLaneBits / 8;
  static constexpr int kRateLanes = RateBits / kLaneBits;
  static constexpr unsigned kRateBytes = RateBits / 8;
  static constexpr unsigned kSuffix = Suffix;
  static constexpr unsigned kRounds = keccak::full_rounds(kLaneBits);
  static constexpr unsigned kRoundsPerClock = RoundsPerClock;

  static_assert(Width == 400 || Width == 1600, "the permutation is f[400] or f[1600]");
  static_assert(RateBits > 0 && RateBits < Width && RateBits % kLaneBits == 0,
                "the rate is whole lanes, and leaves a capacity");
  static_assert(Suffix >= 0x01 && Suffix < 0x80, "the suffix leaves room for the last padding bit");
  static_assert(RoundsPerClock >= 1 && kRounds % RoundsPerClock == 0,
                "the rounds of a clock divide those of the permutation");

  using Lane = std::conditional_t<Width == 400, std::uint16_t, Word>;
  using State = keccak::State<kLaneBits>;
};

template <int Bits, int RoundsPerClock = 1>
using Sha3Config = SpongeConfig<1600, 1600 - 2 * Bits, 0x06, RoundsPerClock>;

template <int Bits, int RoundsPerClock = 1>
using ShakeConfig = SpongeConfig<1600, 1600 - 2 * Bits, 0x1f, RoundsPerClock>;

namespace detail {

// Adds to the first lane and moves it to the end of the rate. After a block every lane is back in
// its place, and none was reached by a variable index.
template <class Config>
void turn_rate(typename Config::State& state, Word added) {
  const Word first = state[0] ^ added;
  for (int i = 0; i < Config::kRateLanes - 1; ++i) state[i] = state[i + 1];
  state[Config::kRateLanes - 1] = first;
}

template <class Config, class In>
void absorb(typename Config::State& state, In& in) {
  FULGURITE_ROLLED
  for (int i = 0; i < Config::kRateLanes; ++i) {
    FULGURITE_VITIS(pipeline II = 1)
    turn_rate<Config>(state, in.read());
  }
}

// The block with the message's last `bytes`, which may be none, and the padding.
template <class Config, class In>
void absorb_last(typename Config::State& state, In& in, unsigned bytes) {
  const unsigned whole_lanes = bytes / Config::kLaneBytes, odd_bytes = bytes % Config::kLaneBytes;
  const Word kept = byte_mask((1U << odd_bytes) - 1);
  const Word suffix = Word{Config::kSuffix} << (8 * odd_bytes);
  FULGURITE_ROLLED
  for (unsigned i = 0; i < Config::kRateLanes; ++i) {
    FULGURITE_VITIS(pipeline II = 1)
    const unsigned before = i * Config::kLaneBytes;
    Word lane = before < bytes ? in.read(static_cast<int>(bytes - before)) : 0;
    if (i == whole_lanes) lane = (lane & kept) | suffix;
    if (i == Config::kRateLanes - 1) lane |= Word{1} << (Config::kLaneBits - 1);
    turn_rate<Config>(state, lane);
  }
}

// A message that is as long as its packet.
struct Message {
  bool ended = false, padded = false, intact = true;
};

template <class Config, class Beat>
void absorb_packet(typename Config::State& state, hls::stream<Beat>& in, Message& message) {
  constexpr unsigned kWhole = (1U << Config::kLaneBytes) - 1;
  constexpr Word kSuffixes = Word{Config::kSuffix} * 0x0101010101010101;
  FULGURITE_ROLLED
  for (int i = 0; i < Config::kRateLanes; ++i) {
    FULGURITE_VITIS(pipeline II = 1)
    Word lane = 0;
    unsigned keep = 0;
    if (!message.ended) {
      const Beat beat = in.read();
      keep = static_cast<unsigned>(beat.keep) & kWhole;
      lane = static_cast<Word>(beat.data) & byte_mask(keep);
      message.ended = beat.last != 0;
      if (message.ended ? (keep & (keep + 1)) != 0 : keep != kWhole) message.intact = false;
    }
    if (message.ended && !message.padded && keep != kWhole) {
      lane |= kSuffixes & byte_mask(keep + 1);
      message.padded = true;
    }
    if (message.padded && i == Config::kRateLanes - 1) lane |= Word{1} << (Config::kLaneBits - 1);
    turn_rate<Config>(state, lane);
  }
}

template <class Config, class Out>
void squeeze(typename Config::State& state, Out& out, unsigned bytes) {
  for (auto left = static_cast<int>(bytes); left > 0; left -= Config::kLaneBytes) {
    FULGURITE_VITIS(pipeline II = 1)
    const unsigned strobes = left < int{Config::kLaneBytes} ? (1U << left) - 1 : 0xffU;
    out.write(static_cast<typename Config::Lane>(state[0] & byte_mask(strobes)), left);
    turn_rate<Config>(state, 0);
  }
}

template <class Config>
void permute(typename Config::State& state) {
  FULGURITE_ROLLED
  for (unsigned left = Config::kRounds; left > 0; left -= Config::kRoundsPerClock) {
    FULGURITE_VITIS(pipeline II = 1)
    state = keccak::next_rounds(state, Bits<5>(left), Config::kRoundsPerClock);
  }
}

// `absorb_block` takes the next block, if there is one, and says when that had the padding.
template <class Config, class Absorb, class Out>
void absorb_and_squeeze(Absorb absorb_block, hls::stream<Out>& out_beats, std::uint32_t out_bytes) {
  static_assert(carries<Out, typename Config::Lane>(), "a beat out is a lane");
  Writer<Out> out(out_beats);
  typename Config::State state;
  // One loop for both phases, so that there is one permutation in the hardware.
  for (bool padded = false; !padded || out_bytes > 0;) {
    absorb_block(state, padded);
    permute<Config>(state);
    if (padded) {
      const unsigned bytes = out_bytes < Config::kRateBytes ? out_bytes : Config::kRateBytes;
      squeeze<Config>(state, out, bytes);
      out_bytes -= bytes;
    }
  }
  out.end_item(true);
}

}  // namespace detail

// Returns false if the message is a packet of another length.
template <class Config, class In, class Out>
bool sponge(hls::stream<In>& in_beats, hls::stream<Out>& out, std::uint64_t in_bytes,
            std::uint32_t out_bytes) {
  FULGURITE_VITIS(inline recursive)
  static_assert(detail::carries<In, typename Config::Lane>(), "a beat in is a lane");
  detail::Reader<In> in(in_beats);
  const auto absorb_block = [&in, &in_bytes](typename Config::State& state, bool& padded) {
    if (in_bytes >= Config::kRateBytes) {
      detail::absorb<Config>(state, in);
      in_bytes -= Config::kRateBytes;
    } else if (!padded) {
      detail::absorb_last<Config>(state, in, static_cast<unsigned>(in_bytes));
      padded = true;
    }
  };
  detail::absorb_and_squeeze<Config>(absorb_block, out, out_bytes);
  in.end_item(true);
  return in.intact();
}

// The message is a packet of any length. Returns false if TKEEP leaves a hole in it.
template <class Config, class In, class Out>
bool sponge(hls::stream<In>& in, hls::stream<Out>& out, std::uint32_t out_bytes) {
  FULGURITE_VITIS(inline recursive)
  static_assert(detail::HasSideChannels<In>::value, "plain beats need the message's length");
  static_assert(detail::carries<In, typename Config::Lane>(), "a beat in is a lane");
  detail::Message message;
  const auto absorb_block = [&in, &message](typename Config::State& state, bool& padded) {
    if (!padded) detail::absorb_packet<Config>(state, in, message);
    padded = message.padded;
  };
  detail::absorb_and_squeeze<Config>(absorb_block, out, out_bytes);
  return message.intact;
}

}  // namespace stream
}  // namespace fulgurite
