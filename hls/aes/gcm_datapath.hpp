// The blocks that GCM (SP 800-38D, section 7.1) makes for itself.
#pragma once

#include <cstdint>

#include "datapath.hpp"

namespace fulgurite {
namespace aes {

// Any other length of nonce goes through GHASH.
constexpr unsigned kUsualNonceBytes = 12;

inline std::uint32_t count_of(const Block& counter) { return big_endian(counter).field<0, 32>(); }

// Only a counter block's last four bytes count.
inline Block with_count(const Block& counter, std::uint32_t count) {
  const Block number = big_endian(counter);
  return big_endian(make_block((number.word[0] & ~low_mask(32)) | count, number.word[1]));
}

// J0, from the first 12 bytes of `nonce`.
inline Block usual_pre_counter(const Block& nonce) { return with_count(nonce, 1); }

inline Block lengths_block(std::uint64_t associated_bytes, std::uint64_t text_bytes) {
  return big_endian(make_block(8 * text_bytes, 8 * associated_bytes));
}

inline Block keep_bytes(const Block& block, unsigned strobes) {
  return fill_tail(block, strobes, Block{});
}

}  // namespace aes
}  // namespace fulgurite
