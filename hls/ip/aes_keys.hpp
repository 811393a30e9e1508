// The key of an AES block: written a word at a time, taken whole between packets, never shown on a
// port. XTS has two in one, and they stand in the slots 0 and 1 that the KeyExpander asks for.
#pragma once

#include <array>

#include "../aes/ports.hpp"
#include "../common/select.hpp"
#include "../platform/lite_slave.hpp"
#include "layout.hpp"

namespace fulgurite {
namespace ip {

template <unsigned Slots>
class AesKeys {
  static_assert(Slots == 1 || Slots == 2, "one key, or the two of XTS");

 public:
  struct In {
    platform::RegisterAccess write;
    Bit restart;
    KeySlotIndex slot;
    FULGURITE_PINS(write, restart, slot)
  };
  struct Out {
    Key key;
    Bit missing;
    Bit twins;  // both slots hold the same key
    FULGURITE_PINS(key, missing, twins)
  };

  Out outputs() const {
    return {{Bits<3>(size_), in_slot(second_)}, Bit(size_ == aes::kNoKey), twins_};
  }

  void tick(const In& in) {
    second_ = Slots == 2 && in.slot.bit(0);
    twins_ = Slots == 2 && are_twins();
    if (in.restart && due_) take();
    stage(in.write);
  }

 private:
  static constexpr std::size_t kWords = std::size_t{4} * Slots;

  void stage(const platform::RegisterAccess& write) {
    if (write.is<KeyData>()) {
      put(staged_, write.index<KeyData>(), write.value);
      written_ = written_ | 1U << write.index<KeyData>();
      next_size_ = aes::kNoKey;  // a key that still waits must not be mixed with the next
    }
    if (write.is<KeyCommit>()) {
      due_ = true;
      next_size_ = size_of(write.value);
      written_ = 0;
      if (next_size_ == aes::kNoKey) staged_ = {};
    }
  }

  // A word that was not written is zero, which would make a weak key and show no error.
  unsigned size_of(std::uint32_t bytes) const {
    const auto has = [&](unsigned length) {
      const std::uint64_t words = low_mask(static_cast<int>(length / 4));
      return bytes == length && (written_ & words) == words;
    };
    unsigned size = aes::kNoKey;
    if (has(16 * Slots)) size = aes::k128;
    if (has(24) && Slots == 1) size = aes::k192;
    if (has(32 * Slots)) size = aes::k256;
    return size;
  }

  Wide<256> in_slot(bool second) const {
    Wide<256> key;
    for (std::size_t i = 0; i < 4; ++i) {
      const bool from_the_middle = size_ == aes::k128 && i < 2;
      const Bits<64> other =
          choose(from_the_middle, key_[(2 + i) % kWords], key_[(4 + i) % kWords]);
      key.word[i] = choose(second, other, key_[i]);
    }
    return key;
  }

  bool are_twins() const {
    const Wide<256> apart = in_slot(false) ^ in_slot(true);
    const bool ends_agree = size_ == aes::k128 || (apart.word[2] | apart.word[3]) == 0;
    return ends_agree && (apart.word[0] | apart.word[1]) == 0;
  }

  void take() {
    due_ = false;
    size_ = next_size_;
    const bool wiped = next_size_ == aes::kNoKey;
    for (std::size_t i = 0; i < kWords; ++i) {
      key_[i] = wiped ? 0 : std::uint64_t{staged_[2 * i + 1]} << 32 | staged_[2 * i];
    }
    if (!wiped) staged_ = {};
  }

  std::array<Bits<32>, 2 * kWords> staged_;
  Bits<2 * kWords> written_;  // of those, since the last commit
  std::array<Bits<64>, kWords> key_;
  Bits<2> size_, next_size_;
  Bit due_, second_, twins_;
};

}  // namespace ip
}  // namespace fulgurite
