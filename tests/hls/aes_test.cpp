// The AES datapath against FIPS 197, against the processor's AES instructions, and against itself.
#include <cstdio>
#include <random>

#include "aes/counter.hpp"
#include "aes/datapath.hpp"
#include "aes/ghash.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace {

using namespace fulgurite::aes;

static_assert(kSbox.at[0x00] == 0x63 && kSbox.at[0x53] == 0xed, "FIPS 197, section 5.1.1");
static_assert(xtimes(0x578e) == 0xae07, "FIPS 197, section 4.2");

int failures = 0;

void expect(bool holds, const char* what) {
  if (!holds && failures++ < 10) std::printf("failed: %s\n", what);
}

bool same(const Block& left, const Block& right) {
  return left.word[0] == right.word[0] && left.word[1] == right.word[1];
}

#ifdef __x86_64__
[[gnu::target("aes")]] void check_against_aes_ni(const Block& state, const Block& key) {
  const auto load = [](const Block& b) {
    return _mm_set_epi64x(b.word[1].as_signed(), b.word[0].as_signed());
  };
  const auto equals = [&](const Block& ours, __m128i theirs) {
    return _mm_movemask_epi8(_mm_cmpeq_epi8(load(ours), theirs)) == 0xffff;
  };
  const __m128i s = load(state);
  const __m128i k = load(key);
  expect(equals(cipher_round(state, key, false, true), _mm_aesenc_si128(s, k)), "AESENC");
  expect(equals(cipher_round(state, key, false, false), _mm_aesenclast_si128(s, k)), "AESENCLAST");
  expect(equals(cipher_round(state, key, true, true), _mm_aesdec_si128(s, k)), "AESDEC");
  expect(equals(cipher_round(state, key, true, false), _mm_aesdeclast_si128(s, k)), "AESDECLAST");
}
#endif

void check_inverses(const Block& state) {
  const Columns columns = state.word[0];
  expect(invert(inv_affine(affine(invert(columns)))) == columns, "InvSubBytes");
  expect(same(shift_rows(shift_rows(state, false), true), state), "InvShiftRows");
  expect(inv_mix_columns(mix_columns(columns)) == columns, "InvMixColumns");
  expect(same(over_alpha(times_alpha(state)), state), "division by alpha");
}

void check_counter(Block number, std::uint32_t step) {
  Counter counter;
  counter.load(number);
  for (int i = 0; i < 8; ++i) {
    counter.advance(step);
    expect(same(counter.value(), number), "counter");
    number.word[0] += step;
    if (number.word[0] < step) number.word[1] += 1;
  }
}

// SP 800-38D, algorithm 1.
Block times_bit_by_bit(const Block& x, const Block& y) {
  const Block bits = big_endian(x);
  Block z;
  Block v = big_endian(y);
  for (unsigned i = 128; i-- > 0;) {
    if (bits.word[i / 64].bit(i % 64)) z = z ^ v;
    const std::uint64_t r = v.word[0].bit(0) ? 0xe1ULL << 56 : 0;
    v = make_block((v.word[0] >> 1) | (v.word[1] << 63), (v.word[1] >> 1) ^ r);
  }
  return big_endian(z);
}

void check_ghash(Ghash& ghash, const Block& h, const Block& first, const Block& second) {
  const fulgurite::Bit yes(true);
  const fulgurite::Bit no(false);
  ghash.tick({{yes, h}, {}, no});
  while (!ghash.outputs().ready) ghash.tick({});
  ghash.tick({{}, {yes, first}, yes});
  ghash.tick({{}, {yes, second}, no});
  expect(same(ghash.outputs().sum, times_bit_by_bit(first, h) ^ second), "GHASH");
}

}  // namespace

int main() {
  std::mt19937_64 random(197);
  const auto random_block = [&] { return make_block(random(), random()); };
  Ghash ghash;
  for (int i = 0; i < 300; ++i) check_ghash(ghash, random_block(), random_block(), random_block());
  for (int i = 0; i < 10000; ++i) {
    check_inverses(random_block());
    const auto step = static_cast<std::uint32_t>(random() >> (32 + i % 32));
    check_counter(make_block(0 - random() % (4ULL * step + 1), random()), step);
#ifdef __x86_64__
    if (__builtin_cpu_supports("aes")) check_against_aes_ni(random_block(), random_block());
#endif
  }
  return failures == 0 ? 0 : 1;
}
