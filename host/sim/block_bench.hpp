// Clocks a streaming block from C functions: an AXI4-Lite master, a source and a sink.
//
// The generated top.hpp comes first. A beat crosses as 64-bit words: its data, TKEEP, then TLAST in
// bit 0 and TUSER in bit 1.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <deque>
#include <random>
#include <vector>

namespace fulgurite {
namespace sim {

class BlockBench {
 public:
  // What Python reads, in this order.
  struct Counts {
    std::uint64_t cycle, beats_taken, packets_out, words_out, first_in, last_out, broken_rule;
  } counts{};

  void stall(unsigned source_percent, unsigned sink_percent, unsigned seed) {
    source_percent_ = source_percent;
    sink_percent_ = sink_percent;
    dice_.seed(seed);
  }

  void send(const std::uint64_t* words, std::size_t count) {
    waiting_.insert(waiting_.end(), words, words + count);
  }

  void collect(std::uint64_t* words) {
    std::copy(received_.begin(), received_.end(), words);
    received_.clear();
    counts.words_out = 0;
  }

  void reset() {
    in_ = {};
    waiting_.clear();
    received_.clear();
    counts.words_out = 0;
    stalled_ = false;
    top_.tick(in_, true);
  }

  // Gives -1 if the block does not answer.
  std::int64_t access(bool writing, std::uint32_t offset, std::uint32_t value) {
    auto& request = in_.s_axi_control;
    request.awvalid = request.wvalid = request.bready = Bit(writing);
    request.arvalid = request.rready = Bit(!writing);
    request.araddr = request.awaddr = offset;
    request.wdata = value;
    request.wstrb = 0xf;
    for (int clocks = 0; clocks < kLongestAccess; ++clocks) {
      const auto response = top_.outputs().s_axi_control;
      tick();
      if (response.awready) request.awvalid = false;
      if (response.wready) request.wvalid = false;
      if (response.arready) request.arvalid = false;
      if (writing ? response.bvalid : response.rvalid) return response.rdata;
    }
    return -1;
  }

  // Until both counts are reached, or no beat has moved for `patience` clocks.
  bool run(std::uint64_t beats_taken, std::uint64_t packets_out, std::uint64_t patience) {
    moved_at_ = counts.cycle;
    while (counts.beats_taken < beats_taken || counts.packets_out < packets_out) {
      if (counts.cycle - moved_at_ > patience || received_.size() > kMostWords) return false;
      tick();
    }
    return true;
  }

  bool error() const { return top_.outputs().error; }

 private:
  static constexpr int kLongestAccess = 100;
  static constexpr std::size_t kMostWords = std::size_t{1} << 26;

  bool pauses(unsigned percent) { return dice_() % 100 < percent; }

  std::uint64_t next_word() {
    const std::uint64_t word = waiting_.front();
    waiting_.pop_front();
    return word;
  }

  void tick() {
    const Top::Out out = top_.outputs();
    auto& source = in_.s_axis;
    if (!source.tvalid) {
      const bool offering = !waiting_.empty() && !pauses(source_percent_);
      // Without TVALID the other pins mean nothing, so they carry noise.
      for (auto& word : source.tdata.word) word = offering ? next_word() : dice_();
      source.tkeep = offering ? next_word() : dice_();
      source.tlast = offering ? next_word() : dice_();
      source.tvalid = offering;
    }
    in_.m_axis.tready = !pauses(sink_percent_);
    top_.tick(in_, false);
    ++counts.cycle;
    if (source.tvalid && out.s_axis.tready) {
      source.tvalid = false;
      ++counts.beats_taken;
      if (counts.first_in == 0) counts.first_in = counts.cycle;
      moved_at_ = counts.cycle;
    }
    sink(out.m_axis);
  }

  void sink(const decltype(Top::Out::m_axis)& beat) {
    if (stalled_ && std::memcmp(&beat, &shown_, sizeof beat) != 0) counts.broken_rule = 1;
    for (const auto& word : beat.tdata.word) {
      if (!beat.tvalid && word != 0) counts.broken_rule = 1;
    }
    shown_ = beat;
    stalled_ = beat.tvalid && !in_.m_axis.tready;
    if (!beat.tvalid || stalled_) return;
    received_.insert(received_.end(), beat.tdata.word.begin(), beat.tdata.word.end());
    received_.push_back(beat.tkeep);
    received_.push_back(beat.tlast | beat.tuser << 1U);
    counts.words_out = received_.size();
    counts.packets_out += beat.tlast;
    moved_at_ = counts.last_out = counts.cycle;
  }

  Top top_;
  Top::In in_;
  decltype(Top::Out::m_axis) shown_;
  bool stalled_ = false;
  std::deque<std::uint64_t> waiting_;
  std::vector<std::uint64_t> received_;
  std::mt19937_64 dice_;
  unsigned source_percent_ = 0, sink_percent_ = 0;
  std::uint64_t moved_at_ = 0;
};

}  // namespace sim
}  // namespace fulgurite

#pragma GCC visibility push(default)
extern "C" {

using fulgurite::sim::BlockBench;

BlockBench* block_create() { return new BlockBench; }
void block_destroy(BlockBench* bench) { delete bench; }
BlockBench::Counts* block_counts(BlockBench* bench) { return &bench->counts; }
void block_reset(BlockBench* bench) { bench->reset(); }
bool block_error(BlockBench* bench) { return bench->error(); }
void block_collect(BlockBench* bench, std::uint64_t* words) { bench->collect(words); }

void block_stall(BlockBench* bench, unsigned source_percent, unsigned sink_percent, unsigned seed) {
  bench->stall(source_percent, sink_percent, seed);
}

void block_send(BlockBench* bench, const std::uint64_t* words, std::uint64_t count) {
  bench->send(words, count);
}

std::int64_t block_access(BlockBench* bench, bool writing, unsigned offset, unsigned value) {
  return bench->access(writing, offset, value);
}

bool block_run(BlockBench* bench, std::uint64_t beats, std::uint64_t packets,
               std::uint64_t patience) {
  return bench->run(beats, packets, patience);
}
}
#pragma GCC visibility pop
