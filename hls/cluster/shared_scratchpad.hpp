// The scratchpad, with one more port: the cores', which takes a bank that nobody else wants.
//
// Both live in one module, so engines and the DMA keep their clocks. The cores' port also works
// while no list runs. A core that finds its bank taken tries again after the others.
#pragma once

#include <array>

#include "../common/select.hpp"
#include "../scratchpad/scratchpad.hpp"
#include "config.hpp"
#include "rotation.hpp"

namespace fulgurite {
namespace cluster {

template <class Config, class Scratchpad>
class SharedScratchpad {
  static constexpr int kCores = Config::kCores;
  static constexpr unsigned kBanks = Config::kBanks;

 public:
  struct In {
    typename Scratchpad::In lists;
    Bit clear, reset;
    std::array<BusRequest, kCores> requests;
    std::array<Bit, kCores> answered;
    FULGURITE_PINS(lists, clear, reset, requests, answered)
  };
  struct Out {
    typename Scratchpad::Out lists;
    Served served;
    FULGURITE_PINS(lists, served)
  };

  Out outputs() const {
    Out out{scratchpad_.outputs(), served()};
    const unsigned row = request_.word / 2 / kBanks;
    const unsigned strobes = request_.word.bit(0) ? request_.strobes << 4 : +request_.strobes;
    for (unsigned bank = 0; bank < kBanks; ++bank) {
      const bool wanted = request_.valid && wanted_bank() == bank;
      auto& read = out.lists.bank_read[bank];
      if (!read.enable) read.address = row;
      read.enable = read.enable || wanted;

      auto& write = out.lists.bank_write[bank];
      if (write.strobes != 0) continue;
      write.strobes = wanted && request_.write ? strobes : 0;
      write.address = row;
      write.data.word[0] = riscv::pair_of(request_.value, request_.value);
    }
    return out;
  }

  void tick(const In& in) {
    const Served served = this->served();
    const bool refused = request_.valid && !served.loads && !served.stores;
    unsigned asking = 0;
    for (unsigned core = 0; core < kCores; ++core) {
      const BusRequest& request = in.requests[core];
      const bool asks = request.valid && Config::is_scratchpad(request.address());
      if (asks && !engaged_[core]) asking |= 1U << core;
      if (in.answered[core] || (refused && served.core == core)) engaged_[core] = false;
    }

    const bool chosen = turns_.choose(asking);
    request_ = pick(in.requests, turns_.last());
    request_.valid = chosen;
    if (chosen) put(engaged_, turns_.last(), true);
    if (in.reset) {
      turns_ = {};
      request_ = {};
      engaged_ = {};
    }

    scratchpad_.tick(in.lists);
    if (in.clear) scratchpad_ = {};
  }

 private:
  unsigned wanted_bank() const { return request_.word / 2 % kBanks; }

  Served served() const {
    const typename Scratchpad::Out lists = scratchpad_.outputs();
    bool read = false, written = false;
    for (unsigned bank = 0; bank < kBanks; ++bank) {
      if (wanted_bank() != bank) continue;
      read = lists.bank_read[bank].enable;
      written = lists.bank_write[bank].strobes != 0;
    }
    return {Bit(request_.valid && !request_.write && !read),
            Bit(request_.valid && request_.write && !written), CoreNumber(turns_.last()),
            Bits<6>(request_.word)};
  }

  Scratchpad scratchpad_;
  Rotation<kCores> turns_;
  BusRequest request_;
  std::array<Bit, kCores> engaged_;
};

}  // namespace cluster
}  // namespace fulgurite
