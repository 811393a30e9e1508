// Shares the banks' read ports: the engine's reads first, then the DMA's line if its banks are
// free.
#pragma once

#include <array>

#include "../common/ram.hpp"
#include "../common/select.hpp"
#include "config.hpp"

namespace fulgurite {
namespace scratchpad {

template <class Config>
class ReadSwitch {
  static constexpr unsigned kAll = Config::kAllBanks;
  static constexpr unsigned kPairs = kAll / 2;  // each holds whole lines

 public:
  using WordReads = std::array<WordRead, Config::kWordReads>;
  using LineReads = std::array<LineRead, Config::kLineReads>;
  using Words = std::array<Bits<64>, Config::kWordReads>;
  using Lines = std::array<Line, Config::kLineReads>;
  using BankReads = std::array<RamRead<Config::kBankWords>, kAll>;
  using BankData = std::array<Wide<64>, kAll>;

  const BankReads& banks() const { return banks_; }
  const Words& words() const { return words_; }
  const Lines& lines() const { return lines_; }
  dma::ReadResponse response() const { return {Bit(!in_burst_), line_}; }
  bool out_of_range() const { return out_of_range_; }

  void tick(const WordReads& words, const LineReads& lines, const Stream<dma::Burst>& burst,
            const BankData& data) {
    deliver(data);
    answered_ = asked_;
    const bool accepting = !in_burst_;
    grant(words, lines);
    if (accepting && burst.valid) {
      in_burst_ = Config::is_shared(burst.data.line);
      out_of_range_ = out_of_range_ || !in_burst_;
      next_line_ = burst.data.line;
      more_ = burst.data.more;
    }
  }

 private:
  using Pair = Bits<bits_for(kPairs - 1)>;

  // A line is picked in two steps: by its pair's high bits for each *class* of pairs, then by its
  // class. Two ports that share the first step take three LUTs a bit each, and not five.
  static constexpr unsigned kClasses = kPairs > 8 ? 4 : 1;
  static constexpr int kSwitches = kPairs > 8 ? (Config::kLineReads + 1) / 2 : Config::kLineReads;

  // Which banks will hold each answer.
  struct Route {
    std::array<Bits<bits_for(kAll - 1)>, Config::kWordReads> bank;
    std::array<std::array<Pair, kClasses>, kSwitches> pair;
    std::array<Stream<Bits<2>>, Config::kLineReads> line_class;
    Stream<Pair> dma;
  };

  void grant(const WordReads& words, const LineReads& lines) {
    const Pair wanted(next_line_);
    bool blocked = false;
    for (int i = 0; i < Config::kWordReads; ++i) {
      asked_.bank[i] = words[i].address;
      blocked = blocked || (words[i].enable && asked_.bank[i] / 2 == wanted);
    }
    for (int i = 0; i < Config::kLineReads; ++i) {
      const Pair pair(lines[i].address);
      asked_.line_class[i] = {lines[i].enable, Bits<2>(pair % kClasses)};
      for (unsigned c = 0; c < kClasses; ++c) {
        const bool takes = i < kSwitches || (lines[i].enable && pair % kClasses == c);
        if (takes) asked_.pair[i % kSwitches][c] = pair / kClasses;
      }
      blocked = blocked || (lines[i].enable && pair == wanted);
    }
    const bool granted = in_burst_ && !blocked;
    asked_.dma = {Bit(granted), wanted};

    for (unsigned pair = 0; pair < kPairs; ++pair) {
      RamRead<Config::kBankWords> both;
      both.enable = in_burst_ && pair == wanted;
      both.address = next_line_ / kPairs;
      for (const LineRead& read : lines) {
        if (read.enable && read.address % kPairs == pair) aim(both, read.address / kPairs);
      }
      for (unsigned bank = 2 * pair; bank < 2 * pair + 2; ++bank) {
        banks_[bank] = both;
        for (const WordRead& read : words) {
          if (read.enable && read.address % kAll == bank) aim(banks_[bank], read.address / kAll);
        }
      }
    }
    if (granted) {
      in_burst_ = more_ != 0;
      more_ -= 1;
      next_line_ += 1;
    }
  }

  static void aim(RamRead<Config::kBankWords>& read, unsigned address) {
    read.enable = true;
    read.address = address;
  }

  void deliver(const BankData& data) {
    std::array<Line, kPairs> held;
    for (unsigned bank = 0; bank < kAll; ++bank) held[bank / 2].word[bank % 2] = data[bank].word[0];
    for (int i = 0; i < Config::kWordReads; ++i) words_[i] = pick(data, answered_.bank[i]).word[0];
    for (int i = 0; i < Config::kLineReads; ++i) {
      if (line_classes_[i].valid) lines_[i] = pick(by_class_[i % kSwitches], line_classes_[i].data);
    }
    line_classes_ = answered_.line_class;
    for (unsigned c = 0; c < kClasses; ++c) {
      std::array<Line, kPairs / kClasses> own;
      for (unsigned i = 0; i < own.size(); ++i) own[i] = held[i * kClasses + c];
      for (int i = 0; i < kSwitches; ++i) by_class_[i][c] = pick(own, answered_.pair[i][c]);
    }
    line_ = {answered_.dma.valid, pick(held, answered_.dma.data)};
  }

  Bit in_burst_, out_of_range_;
  Bits<bits_for(Config::kRows* kLinesInRow - 1)> next_line_;
  Bits<4> more_;
  BankReads banks_;
  Route asked_, answered_;
  Words words_;
  std::array<std::array<Line, kClasses>, kSwitches> by_class_;
  std::array<Stream<Bits<2>>, Config::kLineReads> line_classes_;
  Lines lines_;
  Stream<Line> line_;
};

}  // namespace scratchpad
}  // namespace fulgurite
