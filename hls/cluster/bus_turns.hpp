// The cores' turns at riscv::Bus, which serves one line of code and one data access at a time.
#pragma once

#include <array>

#include "../common/select.hpp"
#include "ports.hpp"
#include "rotation.hpp"

namespace fulgurite {
namespace cluster {

using Fetch = Stream<Bits<30>>;  // of the line at this word

template <int Cores>
class CodeTurns {
 public:
  const Fetch& fetch() const { return fetch_; }
  unsigned owner() const { return turns_.last(); }
  BusResponse response(int core) const { return {answered_[core], value_}; }

  void tick(const std::array<Fetch, Cores>& fetches, const BusResponse& bus) {
    unsigned asking = 0;
    for (int core = 0; core < Cores; ++core) {
      if (fetches[core].valid && !answered_[core]) asking |= 1U << core;
      answered_[core] = bus.valid && owner() == static_cast<unsigned>(core);
    }
    value_ = bus.value;

    if (!fetch_.valid) {
      fetch_.valid = turns_.choose(asking);
      fetch_.data = pick(fetches, owner()).data;
    } else if (bus.valid) {
      fetch_.valid = words_ != kLineWords - 1;
      words_ += 1;
    }
  }

 private:
  Rotation<Cores> turns_;
  Fetch fetch_;
  Bits<3> words_;
  std::array<Bit, Cores> answered_;
  Word value_;
};

// The queue's doorbell takes its turn as if it were one more core.
template <class Config>
class DataTurns {
 public:
  static constexpr unsigned kDoorbell = Config::kCores;

  const BusRequest& request() const { return request_; }
  unsigned owner() const { return turns_.last(); }
  bool starts() const { return starts_; }  // the request's first clock
  bool overflowed() const { return overflowed_; }

  // From a clock before a request to a clock after its first.
  bool settling() const { return chosen_ || starts_ || started_; }

  void tick(unsigned asking, const std::array<BusRequest, Config::kCores>& cores, bool answered) {
    // Two cores that trap at once would mix their reports, so the first keeps the bus.
    const std::uint32_t trap_pc = riscv::Region::kRegisters + riscv::TrapPc::kOffset;
    if (starts_ && request_.write && request_.address() == trap_pc) trapping_ = true;
    started_ = starts_;
    starts_ = chosen_;

    if (chosen_) {
      take(choose(owner() == kDoorbell, doorbell(), pick(cores, owner())));
      chosen_ = false;
    } else if (!request_.valid && !overflowed_) {
      chosen_ = turns_.choose(trapping_ ? asking & 1U << owner() : asking);
    } else if (answered) {
      const bool is_line = !request_.write && is_cached(request_.address());
      request_.valid = is_line && words_ != kLineWords - 1;
      words_ += is_line;
    }
  }

 private:
  static BusRequest doorbell() {
    const Bits<30> word((riscv::Region::kRegisters + platform::Ctrl::kOffset) / 4);
    platform::Ctrl control;
    control.start = true;
    return {Bit(true), Bit(true), word, Word(control.encode()), Bits<4>(0xf)};
  }

  // The hub keeps stores to local memory for itself, unless they lie below the core's stack.
  void take(const BusRequest& request) {
    request_ = request;
    overflowed_ = request.write && Config::is_local(request.address());
    request_.valid = !overflowed_;
  }

  Rotation<Config::kCores + 1> turns_;
  BusRequest request_;
  Bits<3> words_;
  Bit chosen_, starts_, started_, trapping_, overflowed_;
};

}  // namespace cluster
}  // namespace fulgurite
