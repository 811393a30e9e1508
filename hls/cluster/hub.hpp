// Sends each core's accesses their way, and gives it the answers.
//
// Stores to local memory and accesses to the event unit pass at one a clock. Cache lines, DDR and
// the platform's registers take turns at riscv::Bus. A core that must wait holds up no other.
#pragma once

#include <array>

#include "bus_turns.hpp"
#include "config.hpp"

namespace fulgurite {
namespace cluster {

template <class Config>
class Hub {
  static constexpr int kCores = Config::kCores;

 public:
  struct In {
    Bit wiping, idle, ring;
    std::array<Fetch, kCores> fetches;
    std::array<BusRequest, kCores> requests;
    BusResponse bus_code, bus_data;
    Bits<4> bus_fault, event_fault;
    Answer answer;
    Served served;
    std::array<Wide<64>, Config::kBanks> bank_data;
    FULGURITE_PINS(wiping, idle, ring, fetches, requests, bus_code, bus_data, bus_fault,
                   event_fault, answer, served, bank_data)
  };
  struct Out {
    std::array<BusResponse, kCores> code, data;
    Fetch fetch;
    BusRequest request;
    riscv::MemoryWrite write;
    Access access;
    Touch touch;
    Bit ringing;
    Bits<4> fault;  // an Ending
    riscv::Team team;
    FULGURITE_PINS(code, data, fetch, request, write, access, touch, ringing, fault, team)
  };

  Out outputs() const {
    Out out;
    for (int core = 0; core < kCores; ++core) out.code[core] = code_.response(core);
    out.data = replies_;
    out.fetch = code_.fetch();
    out.request = data_.request();
    out.write = write();
    out.access = access();
    out.touch = touch();
    out.ringing = data_.starts() && data_.owner() == Turns::kDoorbell;
    out.fault = fault_;
    out.team = {Bits<3>(kCores), culprit_, ddr_culprit_};
    return out;
  }

  void tick(const In& in) {
    blame(in);
    const Asking asking = sort(in);
    const Access access = this->access();
    const Page floor(StackFloor::decode(access.value).page);
    if (access.writes<StackFloor>()) put(floors_, access.core, floor);

    // While the snooper notes a new cache line, a store to it could slip past.
    const bool passes = turns_.choose(data_.settling() ? 0 : asking.quick);
    quick_ = pick(in.requests, turns_.last());
    quick_.valid = passes;

    reply(in);
    code_.tick(in.fetches, in.bus_code);
    data_.tick(asking.bus, in.requests, in.bus_data.valid);
  }

 private:
  using Turns = DataTurns<Config>;
  using Page = Bits<bits_for(Config::kMemoryBytes / 256 - 1)>;

  struct Asking {
    unsigned quick, bus;
  };

  bool stores_locally() const { return quick_.valid && is_cached(quick_.address()); }

  riscv::MemoryWrite write() const {
    const unsigned strobes = quick_.word.bit(0) ? quick_.strobes << 4 : +quick_.strobes;
    return {Bits<8>(stores_locally() ? strobes : 0), riscv::PairAddress(quick_.word / 2),
            riscv::pair_of(quick_.value, quick_.value)};
  }

  Access access() const {
    const bool valid = quick_.valid && !stores_locally();
    return {Bit(valid && !quick_.write), Bit(valid && quick_.write), CoreNumber(turns_.last()),
            Register{Bits<6>(quick_.word)}, quick_.value};
  }

  Touch touch() const {
    const BusRequest& request = data_.request();
    const bool cached = is_cached(request.address());
    const Touch at_bus{Bit(cached && !request.write), Bit(cached && request.write),
                       CoreNumber(data_.owner()), Bits<26>(request.word / kLineWords)};
    const Touch quick{
        {}, Bit(stores_locally()), CoreNumber(turns_.last()), Bits<26>(quick_.word / kLineWords)};
    return choose(data_.starts(), at_bus, quick);
  }

  Asking sort(const In& in) const {
    Asking asking{0, in.ring && in.idle ? 1U << Turns::kDoorbell : 0};
    for (int core = 0; core < kCores; ++core) {
      const BusRequest& request = in.requests[core];
      const std::uint32_t address = request.address();
      const bool asks = request.valid && !replies_[core].valid && !asleep_[core] && !in.wiping;
      const bool stores =
          request.write && Config::is_local(address) && Page(address / 256) >= floors_[core];
      const bool quick =
          stores || address / Register::kAllBytes == Region::kEvents / Register::kAllBytes;
      const bool elsewhere = Config::is_scratchpad(address) || (is_ddr(address) && !in.idle);
      if (asks && quick) asking.quick |= 1U << core;
      if (asks && !quick && !elsewhere) asking.bus |= 1U << core;
    }
    return asking;
  }

  void reply(const In& in) {
    const Bits<64> pair = pick(in.bank_data, loading_.word / 2 % Config::kBanks).word[0];
    const Word loaded(loading_.word.bit(0) ? pair >> 32 : +pair);
    for (unsigned core = 0; core < kCores; ++core) {
      const bool passes = quick_.valid && turns_.last() == core;
      const bool wakes = in.answer.valid && in.answer.core == core;
      const bool loads = loading_.loads && loading_.core == core;
      const bool stored =
          (passes && in.requests[core].write) || (in.served.stores && in.served.core == core);
      replies_[core].valid =
          stored || wakes || loads || (in.bus_data.valid && data_.owner() == core);
      replies_[core].value = loads ? +loaded : wakes ? +in.answer.value : +in.bus_data.value;
      asleep_[core] = (asleep_[core] && !wakes) || (passes && !in.requests[core].write);
    }
    loading_ = in.served;
  }

  void blame(const In& in) {
    fault_ = in.bus_fault != riscv::Ending::kNone ? +in.bus_fault : +in.event_fault;
    if (data_.overflowed()) fault_ = riscv::Ending::kStackOverflow;
    culprit_ = fault_ == riscv::Ending::kBadFetch ? code_.owner() : data_.owner();
    if (data_.starts() && is_ddr(data_.request().address())) ddr_culprit_ = data_.owner();
  }

  CodeTurns<kCores> code_;
  Turns data_;
  Rotation<kCores> turns_;
  BusRequest quick_;
  Served loading_;
  std::array<BusResponse, kCores> replies_;
  std::array<Bit, kCores> asleep_;
  std::array<Page, kCores> floors_;
  Bits<4> fault_;
  CoreNumber culprit_, ddr_culprit_;
};

}  // namespace cluster
}  // namespace fulgurite
