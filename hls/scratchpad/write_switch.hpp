// Shares the banks' write ports: a wipe first, then the engine's words, then the DMA's line.
#pragma once

#include <array>

#include "../common/ram.hpp"
#include "../common/skid.hpp"
#include "config.hpp"

namespace fulgurite {
namespace scratchpad {

using RowNumber = Bits<kWindowBits - 6>;

template <class Config>
class WriteSwitch {
 public:
  using BankWrites = std::array<RamWrite<64, Config::kBankWords>, Config::kAllBanks>;

  // Banks that hold the same word of different rows share a write, which saves multiplexers.
  BankWrites banks() const {
    constexpr unsigned kRowsAcross = Config::kAllBanks / kBanks;
    BankWrites writes;
    for (unsigned bank = 0; bank < Config::kAllBanks; ++bank) {
      const auto& write = row_[bank % kBanks];
      writes[bank].strobes = write.address % kRowsAcross == bank / kBanks ? +write.strobes : 0;
      writes[bank].address = write.address / kRowsAcross;
      writes[bank].data = write.data;
    }
    return writes;
  }
  const PrivateWrite& private_write() const { return private_; }
  dma::WriteResponse response() const { return {Bit(!in_burst_), Bit(lines_.ready()), written_}; }
  bool out_of_range() const { return out_of_range_; }

  void tick(const Stream<RowNumber>& wipe, const WordWrite& word, const LineWrite& words,
            const dma::WriteRequest& dma) {
    const bool accepting = !in_burst_;
    const bool taken = (word.enable && word.address % kBanks / 2 == line_in_row()) ||
                       (words.words != 0 && words.address % kLinesInRow == line_in_row());
    const bool blocked = taken && !to_private_;
    const bool granted = in_burst_ && lines_.head().valid && !blocked && !wipe.valid;
    place_line(granted);
    if (word.enable) place_word(word);
    if (words.words != 0) place_words(words);
    if (wipe.valid) place_zeros(wipe.data);

    written_ = granted && lines_.head().data.last;
    if (written_) in_burst_ = false;
    next_line_ += granted;
    lines_.tick(dma.line, granted);
    if (accepting && dma.burst.valid) {
      to_private_ = Config::is_private(dma.burst.data.line);
      in_burst_ = to_private_ || Config::is_shared(dma.burst.data.line);
      out_of_range_ = out_of_range_ || !in_burst_;
      next_line_ = dma.burst.data.line;
    }
  }

 private:
  unsigned line_in_row() const { return next_line_ % kLinesInRow; }

  void place_line(bool granted) {
    const dma::WriteLine& line = lines_.head().data;
    private_.row = next_line_ / kLinesInRow;
    private_.data = line.data;
    for (unsigned bank = 0; bank < kBanks; ++bank) {
      const bool hit = granted && bank / 2 == line_in_row();
      const unsigned strobes = line.strobes >> (8 * (bank % 2));
      private_.strobes[bank] = hit && to_private_ ? strobes : 0;
      row_[bank].strobes = hit && !to_private_ ? strobes : 0;
      row_[bank].address = private_.row;
      row_[bank].data.word[0] = line.data.word[bank % 2];
    }
  }

  void place_word(const WordWrite& word) {
    for (unsigned bank = 0; bank < kBanks; ++bank) {
      if (word.address % kBanks != bank) continue;
      row_[bank].strobes = 0xff;
      row_[bank].address = word.address / kBanks;
      row_[bank].data.word[0] = word.data;
    }
  }

  void place_words(const LineWrite& line) {
    for (unsigned bank = 0; bank < kBanks; ++bank) {
      if (line.address % kLinesInRow != bank / 2) continue;
      row_[bank].strobes = line.words.bit(bank % 2) ? 0xff : 0;
      row_[bank].address = line.address / kLinesInRow;
      row_[bank].data.word[0] = line.data.word[bank % 2];
    }
  }

  void place_zeros(RowNumber row) {
    private_.row = row;
    private_.data = {};
    for (unsigned bank = 0; bank < kBanks; ++bank) {
      private_.strobes[bank] = row < Config::kPrivateRows ? 0xff : 0;
      row_[bank].strobes = 0xff;
      row_[bank].address = row;
      row_[bank].data = {};
    }
  }

  Bit in_burst_, to_private_, written_, out_of_range_;
  Bits<kWindowBits - 4> next_line_;
  Skid<dma::WriteLine> lines_;
  std::array<RamWrite<64, Config::kRows>, kBanks> row_;
  PrivateWrite private_;
};

}  // namespace scratchpad
}  // namespace fulgurite
