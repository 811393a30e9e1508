// AES-XTS (IEEE 1619) on consecutive sectors, with ciphertext stealing.
//
//   key:     the data key, then the tweak key. A stream, since a control register reads back.
//   in, out: each sector in whole blocks. A short last block is padded: with zeros in `out`.
//            Beats with TKEEP have no padding.
//
// It returns whether it did the job. It overwrites its round keys before it returns.
// A beat is a Word, or an aes::Block for twice the rate. Vitis is asked for a beat a clock.
#pragma once

#include "aes_cipher.hpp"

namespace fulgurite {
namespace stream {

template <int KeyBits, Direction Way>
struct XtsConfig {
  static_assert(KeyBits == 128 || KeyBits == 256, "each of the two keys has 128 or 256 bits");

  static constexpr int kKeyBits = KeyBits;
  static constexpr bool kDecrypt = Way == Direction::kInverse;
  static constexpr int kScheduleWords = 2 * (KeyBits / 32 + 7);
};

struct Sectors {
  std::uint32_t bytes;  // in each
  std::uint32_t count;
  std::uint64_t first = 0;       // the first one's number, which is its tweak
  std::uint64_t first_high = 0;  // bits 64 to 127 of that number
};

namespace detail {

template <class Port, class Data>
using IfCarries = std::enable_if_t<std::is_same<typename Port::Data, Data>::value, int>;

template <class In, IfCarries<In, aes::Block> = 0>
aes::Block read_block(In& in, int bytes = 16) {
  return in.read(bytes);
}

template <class Out, IfCarries<Out, aes::Block> = 0>
void write_block(Out& out, const aes::Block& block, int bytes = 16) {
  out.write(block, bytes);
}

// Loops, because Bambu 2024.10 may swap two accesses to a stream that stand side by side.
template <class In, IfCarries<In, Word> = 0>
aes::Block read_block(In& in, int bytes = 16) {
  aes::Block block;
  FULGURITE_ROLLED
  for (int i = 0; i < aes::Block::kWords; ++i) {
    block = aes::make_block(block.word[1], in.read(bytes - 8 * i));
  }
  return block;
}

template <class Out, IfCarries<Out, Word> = 0>
void write_block(Out& out, aes::Block block, int bytes = 16) {
  FULGURITE_ROLLED
  for (int i = 0; i < aes::Block::kWords; ++i) {
    out.write(block.word[0], bytes - 8 * i);
    block.word[0] = block.word[1];
  }
}

// A stolen block needs the result of the one before it. So it takes a second pass through the same
// loop, which keeps that dependence out of the pipeline and needs no second cipher. Unless `live`,
// the blocks are zeros and go nowhere.
template <class Config, class In, class Out,
          int BeatsInBlock = sizeof(aes::Block) / sizeof(typename In::Data)>
void xts_sector(In& in, Out& out, bool live, std::uint32_t bytes, aes::Block mask,
                const Word (&schedule)[Config::kScheduleWords]) {
  const auto tail = static_cast<int>(bytes % 16);
  const unsigned tail_strobes = (1U << tail) - 1;
  const bool steals = tail_strobes != 0;
  aes::Block stolen, filled;
  FULGURITE_ROLLED
  for (int pass = 0; pass < (steals ? 2 : 1); ++pass) {
    for (std::uint32_t left = pass == 0 ? bytes / 16 : 1; left > 0; --left) {
      FULGURITE_VITIS(pipeline II = BeatsInBlock)
      const bool lends = steals && pass == 0 && left == 1;
      aes::Block block = filled, own_mask = mask;
      if (live && pass == 0) block = read_block(in);
      // Decryption takes its last two masks in the other order.
      if (Config::kDecrypt && lends) {
        own_mask = aes::times_alpha(mask);
      } else {
        mask = aes::times_alpha(mask);
      }
      block = cipher<Config::kDecrypt>(block ^ own_mask, schedule) ^ own_mask;
      if (lends) {
        stolen = block;
      } else if (live) {
        write_block(out, block);
      }
    }
    if (steals && pass == 0) filled = aes::fill_tail(read_block(in, tail), tail_strobes, stolen);
  }
  if (steals) write_block(out, aes::fill_tail(stolen, tail_strobes, {}), tail);
}

// Of two forward schedules, which start with their keys.
template <int KeyBits, int Words>
bool keys_differ(const Word (&first)[Words], const Word (&second)[Words]) {
  Word difference = 0;
  for (int i = 0; i < KeyBits / 64; ++i) difference |= first[i] ^ second[i];
  return difference != 0;
}

}  // namespace detail

template <class Config, class In, class Out, class Key>
bool aes_xts(hls::stream<Key>& key_beats, hls::stream<In>& in_beats, hls::stream<Out>& out_beats,
             Sectors sectors) {
  FULGURITE_VITIS(inline recursive)
  static_assert(detail::carries<Key, Word>(), "a beat of the key has 64 bits");
  static_assert((detail::carries<In, Word>() && detail::carries<Out, Word>()) ||
                    (detail::carries<In, aes::Block>() && detail::carries<Out, aes::Block>()),
                "beats in and out both have 64 bits, or both 128");
  detail::Reader<Key> key(key_beats);
  detail::Reader<In> in(in_beats);
  detail::Writer<Out> out(out_beats);
  if (!holds(sectors.bytes >= 16 && sectors.bytes <= 1U << 24, "a sector has 16 bytes to 16 MiB")) {
    return false;
  }
  Word data_keys[Config::kScheduleWords], tweak_keys[Config::kScheduleWords];
  FULGURITE_VITIS(array_partition variable = data_keys type = complete)
  FULGURITE_VITIS(array_partition variable = tweak_keys type = cyclic factor = 2)

  // A tool drops stores that nothing reads, and keeps copies in registers of its own. So the wipe
  // is a second turn through the same hardware: one block, under a key of zeros.
  bool taken = true;
  FULGURITE_ROLLED
  for (unsigned turns = 0b11; turns != 0; turns >>= 1) {
    const bool live = (turns & 0b10) != 0;
    detail::expand_key<Config::kKeyBits, Config::kDecrypt>(key, live, data_keys);
    detail::expand_key<Config::kKeyBits, false>(key, live, tweak_keys);
    key.end_item(true);
    const bool safe =
        Config::kDecrypt || detail::keys_differ<Config::kKeyBits>(data_keys, tweak_keys);
    if ((live && !key.intact()) ||
        !holds(safe || !live, "the two keys of XTS differ, to encrypt")) {
      taken = false;
      sectors.count = 0;
    }
    for (std::uint32_t left = sectors.count; left > 0; --left) {
      const aes::Block number = aes::make_block(sectors.first, sectors.first_high);
      const aes::Block mask = detail::cipher<false>(number, tweak_keys);
      detail::xts_sector<Config>(in, out, live, sectors.bytes, mask, data_keys);
      if (++sectors.first == 0) ++sectors.first_high;
      if (live) out.end_item(in.end_item(left == 1));
      if (!in.intact()) break;
    }
    sectors.bytes = 16;
    sectors.count = 1;
  }
  return taken && in.intact();
}

}  // namespace stream
}  // namespace fulgurite
