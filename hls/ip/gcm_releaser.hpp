// Reads the packets that have been released out of the store, a beat a clock.
#pragma once

#include "../common/ram.hpp"
#include "../common/skid.hpp"
#include "gcm_ports.hpp"
#include "queues.hpp"

namespace fulgurite {
namespace ip {
namespace gcm {

template <int Depth>
class Releaser {
 public:
  struct In {
    Stream<Release<Depth>> release;
    Block stored;
    Bit results_ready;
    FULGURITE_PINS(release, stored, results_ready)
  };
  struct Out {
    RamRead<Depth> read;
    Bit crowded;
    Stream<Beat<128>> results;
    FULGURITE_PINS(read, crowded, results)
  };

  Out outputs() const {
    return {{Bit(reads()), read_at_}, Bit(releases_.size() >= 4), results_.head()};
  }

  void tick(const In& in) {
    const bool reading = reads();
    const bool held = fetched_ && !results_.ready();
    const Release<Depth> release = releases_.head().data;
    const bool last = read_at_ == release.last_address;

    Beat<128> beat{in.stored, final_keep(last_ ? +tail_ : 0), last_, Bit(status_ != 0)};
    beat.data.word[1] = beat.data.word[1] | std::uint64_t{status_} << (kStatusBit - 64);
    results_.tick({fetched_, beat}, in.results_ready);

    fetched_ = reading || held;
    if (reading) {
      read_at_ += 1;
      last_ = last;
      tail_ = release.tail;
      status_ = release.status;
    }
    releases_.tick(in.release, reading && last);
  }

 private:
  bool reads() const { return releases_.head().valid && (!fetched_ || results_.ready()); }

  // Up to three packets are still released after `crowded` has risen.
  Fifo<Release<Depth>, 8> releases_;
  Bits<bits_for(Depth - 1)> read_at_;
  Bit fetched_, last_;  // of the beat at the Ram's output
  Bits<4> tail_;
  Status status_;
  Skid<Beat<128>> results_;
};

}  // namespace gcm
}  // namespace ip
}  // namespace fulgurite
