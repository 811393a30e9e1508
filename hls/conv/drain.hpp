// Follows each Result down the pipeline, and tells every stage what to do when it gets there.
#pragma once

#include "../common/select.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace conv {

// For the four lanes that read one tile a clock.
template <int ScaleRows>
struct DrainControl {
  ScalerControl scalers;
  RamRead<ScaleRows> scale_read;
  RamRead<ScaleRows> gain_read;
  std::array<Bits<16>, kLanes> other;
  FULGURITE_PINS(scalers, scale_read, gain_read, other)
};

// A Store, with the tiles that its words come from.
struct TileStore {
  Store store;
  Bits<kTiles> tiles;
  FULGURITE_PINS(store, tiles)

  // Long delay lines hold one cell for each clock, which is far quicker to synthesise and simulate.
  using Packed = Bits<22>;
  Packed packed() const {
    return Packed(store.address << 5 | tiles << 3 | store.ends << 2 | store.both << 1 |
                  store.enable);
  }
  static TileStore of(unsigned bits) {
    return {{Bit(bits), Bit(bits >> 1), Bit(bits >> 2), WordAddress(bits >> 5)},
            Bits<kTiles>(bits >> 3)};
  }
};

template <class Config>
class Drain {
  static constexpr int kDrains = Config::kDrains;
  using Control = DrainControl<Config::kScaleRows>;
  using ScaleRead = RamRead<Config::kScaleRows>;

 public:
  struct In {
    Dispatch command;
    Bit closes;
    Result result;
    scratchpad::WordRead other_read;
    Line other;
    std::array<std::array<PixelSums, kTiles>, Config::kPixels> pixel_sums;
    FULGURITE_PINS(command, closes, result, other_read, other, pixel_sums)
  };
  struct Out {
    Bit idle;  // the array holds no sums
    Finish finish;
    Bit close_pooler, close_pixel_sums, close_slices;
    std::array<Bits<4>, Config::kAllTiles> selects;  // [pixel][block][tile]
    std::array<Control, kDrains> drains;
    TileStore store;
    FULGURITE_PINS(idle, finish, close_pooler, close_pixel_sums, close_slices, selects, drains,
                   store)
  };

  Out outputs() const {
    Out out{
        Bit(!busy_), finish_, closed(kWordsDue), closed(kPixelSumsDue), closed(kDotsDue), selects_,
        {},          store_};
    for (int drain = 0; drain < kDrains; ++drain) out.drains[drain] = control_of(drain);
    return out;
  }

  void tick(const In& in) {
    if (busy_ || mode_.pools) move_on(in);
    if (starts_job(in.command)) latch(in.command);
  }

 private:
  // Where in the array a Result's word is.
  struct Place {
    Bit second;
    PixelCount pixel;
    Bit block;
    Bits<kTiles> tiles;
    Bits<2> word;  // of the tile
    Bits<3> buffer;
    Bit other_odd;

    using Packed = Bits<14>;
    Packed packed() const {
      return Packed(other_odd << 13 | buffer << 10 | word << 8 | tiles << 6 | block << 5 |
                    pixel << 1 | second);
    }
    static Place of(unsigned bits) {
      return {Bit(bits),          PixelCount(bits >> 1), Bit(bits >> 5), Bits<kTiles>(bits >> 6),
              Bits<2>(bits >> 8), Bits<3>(bits >> 10),   Bit(bits >> 13)};
    }
  };

  Place place_at(int due) const { return Place::of(places_[due - 1]); }
  Bit closed(int due) const { return Bit(closes_.bit(due - 1)); }

  void latch(const Dispatch& command) {
    const Convolve fields = Convolve::decode(command.words);
    mode_ = Mode::of(command);
    // Out of reset, chains of LUTs are not at zero. A first close drops what they have added.
    if (!busy_ && !mode_.pools) closes_ = 1;
    busy_ = busy_ || !mode_.pools;
    partial_ = fields.partial;
    finish_ = {fields.narrow,
               Bit(fields.precision == 0),
               fields.gains,
               fields.multiply,
               Bits<8>(fields.add || fields.multiply ? +fields.other_zero : 0),
               fields.zero,
               Bits<16>(fields.relu ? 0 : fields.floor ^ 0x8000U),
               Bits<16>(fields.ceiling ^ 0x7fffU),
               fields.stop_above,
               Bit(fields.stop_below && !fields.relu),
               fields.look_up,
               fields.table,
               fields.zoom};
  }

  void move_on(const In& in) {
    if (store_.store.ends && !partial_) busy_ = false;
    store_ = TileStore::of(mode_.pools ? +pooled_.back() : +stores_.back());
    select(place_at(kDotsDue - 1));
    for (int drain = 0; drain < kDrains; ++drain) {
      correct(drain, in);
      const Place place = place_at(kWordsDue);
      const bool odd = !mode_.destination_paired ? +place.other_odd : tile_of(drain, place);
      shift_in(others_[drain], pick(in.other.word, odd));
    }
    const Place place = place_of(in.result, Bit(in.other_read.address));
    const TileStore::Packed store = TileStore{in.result.store, place.tiles}.packed();
    shift_in(places_, place.packed());
    shift_in(stores_, choose(mode_.pools, {}, store));
    shift_in(pooled_, choose(mode_.pools, store, {}));
    closes_ = closes_ << 1 | in.closes;
  }

  // Pairs take a word from each tile in turn. Otherwise the first tile's words come first.
  Place place_of(const Result& result, Bit other_odd) const {
    const unsigned log = mode_.tile_words_log();
    const bool paired = mode_.destination_paired;
    const unsigned tile = (paired ? +result.word : result.word >> log) & 1U;
    const unsigned word = (paired ? result.word >> 1 : +result.word) & ((1U << log) - 1);
    const unsigned tiles = !result.valid || mode_.pools ? 0 : result.store.both ? 3 : 1U << tile;
    return {result.second,
            result.pixel,
            Bit(Config::kWide ? result.word >> log >> 1 : 0),
            Bits<kTiles>(tiles),
            Bits<2>(word),
            result.buffer,
            other_odd};
  }

  static bool tile_of(int drain, const Place& place) {
    return Config::kWide ? drain == 1 : place.tiles.bit(1);
  }

  void select(const Place& place) {
    const unsigned cascade = mode_.precision.bit(1) ? +place.second : place.word & 1U;
    const unsigned columns = mode_.narrow      ? 0xfU
                             : finish_.nibbles ? 1U << place.word
                                               : 3U << 2 * cascade;
    for (unsigned i = 0; i < Config::kAllTiles; ++i) {
      const bool named = place.pixel == i / kTiles / Config::kBlocks &&
                         place.block == i / kTiles % Config::kBlocks && place.tiles.bit(i % kTiles);
      selects_[i] = named ? columns : 0;
    }
  }

  // The sum of the pixels, times the offset that makes weights unsigned.
  void correct(int drain, const In& in) {
    const std::uint64_t total = totals_[drain];
    const std::uint64_t scaled = mode_.precision.bit(1) ? total << 15
                                 : finish_.nibbles      ? total << 3
                                                        : total << 7;
    shift_in(corrections_[drain], Bits<kSumBits>(scaled));
    const std::uint64_t odd = sums_[drain][1];
    totals_[drain] = sums_[drain][0] + (mode_.narrow ? odd : odd << 8);
    const Place place = place_at(kPixelSumsDue);
    sums_[drain] = pick(pick(in.pixel_sums, place.pixel), tile_of(drain, place));
  }

  // Of the scales' words, in the order of the tiles' words. Bytes have a whole row for each.
  unsigned position(int drain, const Place& place) const {
    const unsigned tile = tile_of(drain, place);
    return mode_.narrow ? 2 * tile : tile << mode_.tile_words_log() | place.word;
  }

  ScaleRead read_of(int drain, const Place& place) const {
    const unsigned blocks = Config::kBlocks * place.buffer + place.block;
    return {Bit(true), decltype(ScaleRead::address)(4 * blocks + position(drain, place) / 2)};
  }

  Control control_of(int drain) const {
    const TileStore due = TileStore::of(stores_[kClipDue - 1]);
    Control control;
    control.scalers = {Bit(position(drain, place_at(kScalesDue))), place_at(kCorrectionDue).second,
                       corrections_[drain].back(), Bit(position(drain, place_at(kGainsDue))),
                       Bit(due.store.enable && (!Config::kWide || due.tiles.bit(drain)))};
    control.scale_read = read_of(drain, place_at(kScalesDue - 1));
    control.gain_read = read_of(drain, place_at(kGainsDue - 1));
    for (int lane = 0; lane < kLanes; ++lane) {
      control.other[lane] = lane_of(others_[drain].back(), lane);
    }
    return control;
  }

  Mode mode_;
  Finish finish_;
  Bit busy_, partial_;

  Bits<kDotsDue> closes_;
  std::array<typename Place::Packed, kGainsDue> places_;
  std::array<TileStore::Packed, kResultDue - 1> stores_;
  std::array<TileStore::Packed, kPooledDue - 1> pooled_;
  TileStore store_;
  std::array<Bits<4>, Config::kAllTiles> selects_;
  std::array<PixelSums, kDrains> sums_;
  std::array<Bits<kPixelSumBits + 9>, kDrains> totals_;
  std::array<std::array<Bits<kSumBits>, kCorrectionDue - kPixelSumsDue - 2>, kDrains> corrections_;
  std::array<std::array<Bits<64>, kOtherDue - kWordsDue>, kDrains> others_;
};

}  // namespace conv
}  // namespace fulgurite
