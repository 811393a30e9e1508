// KeyExpansion and the two ciphers of FIPS 197, as loops over the datapath's steps.
#pragma once

#include "../aes/datapath.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace stream {
namespace detail {

// Reads a key, and leaves round key r in words 2r and 2r + 1. The equivalent inverse cipher wants
// InvMixColumns on all but the first and the last. Unless `reads`, the key is zero.
template <int KeyBits, bool Inverse, class Key, int Words>
void expand_key(Key& key, bool reads, Word (&schedule)[Words]) {
  constexpr int kKeyWords = KeyBits / 64;
  Word recent[kKeyWords] = {};
  FULGURITE_VITIS(array_partition variable = recent type = complete)
  std::uint32_t rcon = 1;
  FULGURITE_ROLLED
  for (int i = 0; i < Words; ++i) {
    FULGURITE_VITIS(pipeline II = 1)
    const unsigned position = 2 * (i % kKeyWords);
    Word next =
        aes::next_key_words(recent[kKeyWords - 1], recent[0], position, KeyBits == 256, rcon);
    if (i < kKeyWords) {
      next = reads ? key.read() : 0;
    } else if (position == 0) {
      rcon = static_cast<std::uint32_t>(aes::xtimes(rcon));
    }
    for (int age = 0; age < kKeyWords - 1; ++age) recent[age] = recent[age + 1];
    recent[kKeyWords - 1] = next;
    schedule[i] = Inverse && i >= 2 && i < Words - 2 ? aes::inv_mix_columns(next) : next;
  }
}

// Vitis unrolls the rounds when the caller's loop is a pipeline, and else runs one a clock.
template <bool Inverse, int Words>
aes::Block cipher(aes::Block state, const Word (&schedule)[Words]) {
  constexpr int kRounds = Words / 2 - 1;
  const auto round_key = [&schedule](int round) {
    const int at = 2 * (Inverse ? kRounds - round : round);
    return aes::make_block(schedule[at], schedule[at + 1]);
  };
  state = state ^ round_key(0);
  // A bit for each round that mixes. Comparing with kRounds would make Clang unroll the loop.
  auto mixing = static_cast<unsigned>(low_mask(kRounds - 1));
  FULGURITE_ROLLED
  for (int round = 1; round <= kRounds; ++round, mixing >>= 1) {
    FULGURITE_VITIS(pipeline II = 1)
    state = aes::cipher_round(state, round_key(round), Inverse, (mixing & 1U) != 0);
  }
  return state;
}

}  // namespace detail
}  // namespace stream
}  // namespace fulgurite
