// The ports of one polynomial's two banks. A transform takes a row of each in a clock, a sweep one
// line's worth of coefficients, and the platform's wipe zeroes a row of each. Where the banks
// hold the message too, they give and take a line of it each.
#pragma once

#include <array>

#include "../common/select.hpp"
#include "../scratchpad/ports.hpp"
#include "datapath.hpp"
#include "delay.hpp"
#include "message.hpp"
#include "ports.hpp"
#include "rows.hpp"

namespace fulgurite {
namespace ntt {

template <class Config, bool HoldsMessage>
class Polynomial {
  static constexpr int kRows = HoldsMessage ? Config::kMessageBankRows : Config::kBankRows;
  static constexpr unsigned kUnits = Config::kUnits, kLanes = Config::kLanes;
  static constexpr unsigned kRowLines = HoldsMessage ? kUnits / kLanes : 1;
  using Write = RowWrite<Config, kRows>;

 public:
  struct In {
    RowAccess<Config> row_read, row_write;
    std::array<typename Config::Row, kBanks> rows;
    LineAccess<Config> line_read, line_write;
    LineWords<Config> line;
    scratchpad::PrivateWrite wipe;
    std::array<RowData<Config>, kBanks> data;
    PairRead<Config> pair_read;
    PairWrite<Config> pair_write;
    FULGURITE_PINS(row_read, row_write, rows, line_read, line_write, line, wipe, data, pair_read,
                   pair_write)
  };
  struct Out {
    std::array<RamRead<kRows>, kBanks> read;
    std::array<typename Write::Pins, kBanks> write;
    LineWords<Config> line;
    LinePair<Config> pair;
    FULGURITE_PINS(read, write, line, pair)
  };

  Out outputs() const { return {reads_, {writes_[0].pins(), writes_[1].pins()}, line_, pair_}; }

  void tick(const In& in) {
    deliver(in.data);
    const Place place = Place::of(in.line_read);
    places_.tick(place);
    for (unsigned bank = 0; bank < kBanks; ++bank) {
      reads_[bank].enable = in.row_read.enable || in.line_read.enable;
      reads_[bank].address = in.row_read.enable ? in.row_read.rows[bank] : place.address;
      write(in, bank);
    }
    if (HoldsMessage) serve_message(in);
  }

 private:
  // Where a line lies in the two rows that share its address.
  struct Place {
    Bits<bits_for(Config::kBankRows - 1)> address;
    Bits<bits_for(2 * kUnits - 1)> first;  // its first coefficient, counted from bank 0's

    static Place of(const LineAccess<Config>& access) {
      Place place;
      place.address = access.line * kLanes / (2 * kUnits);
      place.first = access.line * kLanes ^ (parity(place.address) ? kUnits : 0);
      return place;
    }
    // Naming the bits that are always zero spares their multiplexers.
    unsigned start() const { return first & (~(kLanes - 1) | kUnits); }
  };

  void deliver(const std::array<RowData<Config>, kBanks>& data) {
    std::array<typename Config::Word, std::size_t{kBanks} * kUnits> words;
    for (unsigned bank = 0; bank < kBanks; ++bank) {
      const typename Config::Row row = unpack<Config>(data[bank]);
      for (unsigned k = 0; k < kUnits; ++k) words[bank * kUnits + k] = row[k];
    }
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      line_[lane] = pick(words, places_.aged().start() ^ lane);
    }
  }

  // The DMA never writes more than two words of a row. Its writes are how a sweep emits nothing.
  static bool is_wipe(const scratchpad::PrivateWrite& write) {
    return write.strobes.front().bit(0) && write.strobes.back().bit(0);
  }

  void write(const In& in, unsigned bank) {
    const bool wipes = is_wipe(in.wipe);
    const Place place = Place::of(in.line_write);
    Write& write = writes_[bank];
    write.address = in.row_write.enable ? in.row_write.rows[bank] : place.address;
    if (wipes) write.address = in.wipe.row;
    for (unsigned k = 0; k < kUnits; ++k) {
      const unsigned lane = (bank * kUnits + k) ^ place.start();
      const auto word = choose(in.row_write.enable, in.rows[bank][k], pick(in.line, lane % kLanes));
      write.enable[k] = wipes || in.row_write.enable || (in.line_write.enable && lane < kLanes);
      write.words[k] = wipes ? 0 : +word;
    }
  }

  void serve_message(const In& in) {
    const Pair<Config> fetched = pairs_.aged();
    pairs_.tick(in.pair_read.pair);
    LinePair<Config> lines;
    for (unsigned bank = 0; bank < kBanks; ++bank) {
      lines[bank] = line_of(unpack<Config>(in.data[bank]), fetched.spots[bank] % kRowLines);
      if (in.pair_read.enable) reads_[bank].address = in.pair_read.pair.spots[bank] / kRowLines;
      reads_[bank].enable = reads_[bank].enable || in.pair_read.enable;
      if (in.pair_write.enable && !is_wipe(in.wipe)) write_message(in.pair_write, bank);
    }
    pair_ = {pick(lines, fetched.crossed), pick(lines, !fetched.crossed)};
  }

  static LineWords<Config> line_of(const typename Config::Row& row, unsigned index) {
    std::array<LineWords<Config>, kRowLines> lines;
    for (unsigned k = 0; k < kUnits; ++k) lines[k / kLanes % kRowLines][k % kLanes] = row[k];
    return pick(lines, index);
  }

  void write_message(const PairWrite<Config>& pair, unsigned bank) {
    Write& write = writes_[bank];
    write.address = pair.spots[bank] / kRowLines;
    for (unsigned k = 0; k < kUnits; ++k) {
      const bool in_line = k / kLanes == pair.spots[bank] % kRowLines;
      write.enable[k] = in_line && pair.words[bank].bit(k % kLanes);
      write.words[k] = pair.lines[bank][k % kLanes];
    }
  }

  std::array<RamRead<kRows>, kBanks> reads_;
  Delay<Place, kLineLatency - 1> places_;
  LineWords<Config> line_;
  Delay<Pair<Config>, kLineLatency - 1> pairs_;
  LinePair<Config> pair_;
  std::array<Write, kBanks> writes_;
};

}  // namespace ntt
}  // namespace fulgurite
