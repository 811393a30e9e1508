// Takes filters as the stream kernel does, and stores them as the slices want them.
//
// A filter is a word of bias and shift, then its taps as int16. Its weights become columns of
// unsigned nibbles, and the term of conv/datapath.hpp that depends on them joins its bias.
#pragma once

#include "../ports.hpp"
#include "config.hpp"

namespace fulgurite {
namespace ip {
namespace conv2d {

template <class Config>
class FilterLoader {
  // The engine's modules read lines of two words. Synthesis trims a word that is never written.
  using WeightWrite = RamWrite<128, Config::kWeightDepth>;  // for two tiles
  using ScaleWrite = RamWrite<128, Config::kScaleDepth>;
  static constexpr unsigned kPairs = divide_up(Config::kTiles, conv::kTiles);

 public:
  struct In {
    Bit loading;
    Stream<Beat<64>> beats;  // it is always ready
    FULGURITE_PINS(loading, beats)
  };
  struct Out {
    std::array<std::array<WeightWrite, kLanes>, kPairs> weights;
    std::array<ScaleWrite, kLanes> scales;
    Bit has_filters, absorbed, out_of_range;
    FULGURITE_PINS(weights, scales, has_filters, absorbed, out_of_range)
  };

  Out outputs() const {
    Out out{{}, {}, has_filters_, absorbed_, out_of_range_};
    const unsigned strobes = low_mask(2 * kNibbles) << (2 * kNibbles * taken_.place.word);
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      for (unsigned tile = 0; tile < Config::kTiles; ++tile) {
        const bool own = taken_.is_tap && taken_.place.tile == tile && taken_.place.lane == lane;
        WeightWrite& write = out.weights[tile / conv::kTiles][lane];
        write.strobes = write.strobes | (own ? strobes : 0) << (tile % conv::kTiles * 8);
        write.address = taken_.place.address;
        write.data.word[tile % conv::kTiles] = columns();
      }
      const bool due = scale_due_ && scale_lane_ == lane;
      out.scales[lane] = {Bits<16>(due ? 0xff : 0), scale_at_, {{scale_}}};
    }
    return out;
  }

  void tick(const In& in) {
    judge();
    add_to_scale();
    const bool valid = in.loading && in.beats.valid;
    const Beat<64>& beat = in.beats.data;
    taken_ = {Bit(valid && step_ == 0),
              Bit(valid && step_ != 0),
              Bit(valid && step_ == Config::kTaps),
              Bit(valid && beat.last),
              Bit(valid && beat.bad),
              beat.data.word[0],
              sum_of(beat.data.word[0]),
              place_};
    if (valid) step(beat.last);
  }

 private:
  static constexpr int kBits = Config::kWeightBits;
  static constexpr int kNibbles = kBits / 4;
  static constexpr int kShiftAt = 56;
  using Sum = Bits<kBits + 2>;

  struct Place {
    Bits<2> lane;
    Bits<2> word;  // of the tile
    Bits<bits_for(Config::kTiles - 1)> tile;
    typename Config::WeightAddress address;
    typename Config::ScaleAddress scale;
  };

  struct Taken {
    Bit is_scale, is_tap, ends_filter, ends_packet, bad;
    Bits<64> word;
    Sum sum;
    Place place;
  };

  static Sum sum_of(std::uint64_t word) {
    const auto weight = [word](int c) { return Bits<kBits>(conv::lane_of(word, c)).as_signed(); };
    return Sum((weight(0) + weight(1)) + (weight(2) + weight(3)));
  }

  // The top nibbles' column first, repeated for each filter that shares the slice.
  Bits<64> columns() const {
    std::uint64_t columns = 0;
    for (int column = 0; column < 4; ++column) {
      for (int c = 0; c < kLanes; ++c) {
        const std::uint32_t raised = conv::lane_of(taken_.word, c) ^ 1U << (kBits - 1);
        const std::uint64_t nibble = conv::nibble_of(raised, kNibbles - 1 - column % kNibbles);
        columns |= nibble << (16 * column + 4 * c);
      }
    }
    return Bits<64>(columns);
  }

  void step(bool ends_packet) {
    const bool ends_filter = step_ == Config::kTaps;
    const bool ends_word = ends_filter && place_.lane == kLanes - 1;
    const bool ends_tile = ends_word && place_.word == Config::kTileWords - 1;
    const bool ends_pass = ends_tile && place_.tile == Config::kTiles - 1;
    if (step_ != 0) place_.address += ends_filter && !ends_pass ? 1 - Config::kTaps : 1;
    step_ = ends_filter ? 0 : step_ + 1;
    place_.lane += ends_filter;
    place_.scale += ends_word;
    place_.word = ends_tile ? 0 : place_.word + ends_word;
    place_.tile = ends_pass ? 0 : place_.tile + ends_tile;
    if (ends_packet) place_ = {};
  }

  void add_to_scale() {
    const std::uint64_t offset =
        scale_ - (static_cast<std::uint64_t>(taken_.sum.as_signed()) << 15);
    if (taken_.is_tap)
      scale_ = (scale_ & ~low_mask(kShiftAt)) | (offset & low_mask(conv::kSumBits));
    if (taken_.is_scale) scale_ = taken_.word & (63ULL << kShiftAt | low_mask(conv::kSumBits));
    scale_due_ = taken_.ends_filter;
    scale_lane_ = taken_.place.lane;
    scale_at_ = taken_.place.scale;
  }

  // Only a packet with no fault leaves filters that can be used.
  void judge() {
    if (absorbed_) has_filters_ = !spoilt_ && !out_of_range_;
    spoilt_ = taken_.bad || (!absorbed_ && (spoilt_ || out_of_range_));
    bool weights_fit = true;
    for (int c = 0; c < kLanes; ++c) {
      weights_fit &= conv::in_range<kBits>(Bits<16>(conv::lane_of(taken_.word, c)).as_signed());
    }
    const bool scale_fits =
        taken_.word >> kShiftAt < 64 &&
        conv::in_range<conv::kSumBits - 1>(Bits<kShiftAt>(taken_.word).as_signed());
    out_of_range_ = (taken_.is_tap && !weights_fit) || (taken_.is_scale && !scale_fits);
    absorbed_ = taken_.ends_packet;
  }

  Bits<bits_for(Config::kTaps)> step_;  // 0 is the scale
  Place place_;
  Taken taken_;
  Bits<64> scale_;
  Bit scale_due_;
  Bits<2> scale_lane_;
  typename Config::ScaleAddress scale_at_;
  Bit out_of_range_, spoilt_, absorbed_, has_filters_;
};

}  // namespace conv2d
}  // namespace ip
}  // namespace fulgurite
