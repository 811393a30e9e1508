// The block `aes-xts`: the AES engine, with one job after another in the place of its commands.
//
//   beats -> Framer -> aes::Feeder -> aes::Stage ... -> aes::Collector -> results
//               '------------------ Sectors: the job, TKEEP, TLAST, TUSER ---^
//
// Rate: the engine's, so with 14 stages a beat a clock, and one clock more for each sector.
#pragma once

#include <array>

#include "../aes/counter.hpp"
#include "../aes/ports.hpp"
#include "framer.hpp"
#include "queues.hpp"

namespace fulgurite {
namespace ip {
namespace xts {

class Sectors {
 public:
  struct In {
    Bits<32> direction, sector_bytes, packet_sectors, sector_step;
    std::array<Bits<32>, 4> first_sector;
    Bit no_key, twin_keys;
    Stream<Beat<128>> framed;
    Bit framed_ready;
    Bit result_valid, result_ready;
    FULGURITE_PINS(direction, sector_bytes, packet_sectors, sector_step, first_sector, no_key,
                   twin_keys, framed, framed_ready, result_valid, result_ready)
  };
  struct Out {
    Bit start;
    aes::Job job;
    Length<128> length;
    Problems refusal;
    Bits<16> keep;
    Bit last, bad;
    FULGURITE_PINS(start, job, length, refusal, keep, last, bad)
  };

  Out outputs() const {
    aes::Job job;
    job.mode = aes::kXts;
    job.decrypt = decrypt_;
    job.tweak_slot = 1;
    job.rows = 1U << kJobBits;
    job.blocks = blocks_;
    job.tail = tail_;
    job.operand = number_.value();
    job.step = step_;
    const Bit last(ends_sector() && sector_ == last_sector_);
    const Bits<16> keep = choose(last, length_.final_keep, Bits<16>(Beat<128>::kFull));
    return {start_, job, length_, refusal_, keep, last, spoilt_.head().data};
  }

  void tick(const In& in) {
    const bool leaves = in.result_valid && in.result_ready;
    const bool job_ends = leaves && ends_sector() && done_in_job_ == low_mask(kJobBits);
    const Bit enters(in.framed.valid && in.framed_ready && in.framed.data.last);
    spoilt_.tick({enters, in.framed.data.bad}, leaves && outputs().last);
    if (leaves) count_result();

    start_ = (age_ == kSettled - 1 && !refusal_.any()) || renewing_;
    if (age_ == 0) number_.load(first_sector(in));
    if (age_ == 1 || renewing_) number_.advance(step_ << kJobBits);
    renewing_ = job_ends;
    if (age_ != kSettled) age_ += 1;
    decode(in);
  }

 private:
  static constexpr int kJobBits = 16;  // a job has 2^16 sectors
  static constexpr unsigned kSettled = 3;
  static constexpr unsigned kLongestSector = 1U << 24;  // IEEE 1619
  static constexpr unsigned kMostSectors = 4096;

  static aes::Block first_sector(const In& in) {
    const auto& words = in.first_sector;
    return aes::make_block(std::uint64_t{words[1]} << 32 | words[0],
                           std::uint64_t{words[3]} << 32 | words[2]);
  }

  bool ends_sector() const { return beat_ == last_beat_; }

  void count_result() {
    const bool ends = ends_sector();
    beat_ = ends ? 0 : beat_ + 1;
    if (!ends) return;
    sector_ = sector_ == last_sector_ ? 0 : sector_ + 1;
    done_in_job_ += 1;
  }

  // The settings hold still, so each step of this takes a clock of its own.
  void decode(const In& in) {
    const unsigned tail_bytes = in.sector_bytes % 16;
    length_.last_beat = packet_beats_ - 1;
    length_.final_keep = tail_ == 0 ? +Beat<128>::kFull : std::uint64_t{tail_};
    packet_beats_ = std::uint64_t{sector_beats_} * Bits<13>(in.packet_sectors);
    sector_beats_ = last_beat_ + 1;
    last_beat_ = (in.sector_bytes - 1) / 16;
    last_sector_ = in.packet_sectors - 1;
    blocks_ = in.sector_bytes / 16 - (tail_bytes != 0 ? 1 : 0);
    tail_ = keep_of<128>(tail_bytes);
    step_ = in.sector_step;
    decrypt_ = in.direction;

    const unsigned most_sectors = tail_bytes == 0 ? +kMostSectors : 1;
    refusal_.settings = in.sector_bytes < 16 || in.sector_bytes > kLongestSector ||
                        in.packet_sectors == 0 || in.packet_sectors > most_sectors ||
                        in.sector_step == 0 || in.sector_step >> 16 != 0 || in.direction > 1;
    // With one key, a sector's first mask would be a ciphertext that an attacker can ask for.
    refusal_.key = in.no_key || (in.twin_keys && !in.direction.bit(0));
  }

  Bits<2> age_;
  Bit start_, renewing_, decrypt_;
  aes::Counter number_;  // of the job's first sector
  Bits<21> blocks_, sector_beats_;
  Bits<32> packet_beats_;
  Bits<16> tail_, step_;
  Length<128> length_;
  Problems refusal_;
  Bits<20> beat_, last_beat_;
  Bits<12> sector_, last_sector_;
  Bits<kJobBits> done_in_job_;
  Fifo<Bit, 32> spoilt_;  // the engine holds fewer than 32 beats
};

}  // namespace xts
}  // namespace ip
}  // namespace fulgurite
