// The core's registers: the loader, the start and end of a program, the console and the timer.
//
// The host can write local memory but never read it. However a program ends, the memory, the
// core's registers and the coprocessor's keys are wiped before another can be loaded.
#pragma once

#include "ddr_port.hpp"
#include "gateway.hpp"
#include "peripherals.hpp"

namespace fulgurite {
namespace riscv {

// `Features` is the value of the register core_features.
template <unsigned MemoryBytes, std::uint32_t Features>
class Supervisor {
  static_assert(MemoryBytes >= 8192, "the core clears its registers while the memory is wiped");

 public:
  struct In {
    HostRequest host;
    axi::LiteResponse platform;
    Team team;
    Bit platform_interrupt, selected;
    BusRequest request;
    Bits<30> fetch_word;
    Bits<4> fault;
    DdrStatus ddr;
    Pair console_data, input_data;
    FULGURITE_PINS(host, platform, team, platform_interrupt, selected, request, fetch_word, fault,
                   ddr, console_data, input_data)
  };
  struct Out {
    axi::LiteResponse host;
    axi::LiteRequest platform;
    Bit host_interrupt, reset, wiping, timer;
    Word entry, interrupts;
    Reply reply;
    Window window;
    MemoryWrite load;
    RamRead<ConsoleQueue::kDepth> console_read, input_read;
    RamWrite<64, ConsoleQueue::kDepth> console_write, input_write;
    FULGURITE_PINS(host, platform, host_interrupt, reset, wiping, timer, entry, interrupts, reply,
                   window, load, console_read, input_read, console_write, input_write)
  };

  Out outputs() const {
    const Access& access = gateway_.access();
    Out out;
    out.host = gateway_.host();
    out.platform = gateway_.platform();
    out.host_interrupt = interrupt_ && phase_ == kIdle;
    out.reset = !awake_;
    out.wiping = phase_ == kWiping;
    out.timer = alarm_.ringing() || receiver_.ringing();
    out.entry = Region::kMemory + 4 * load_word_;
    out.interrupts = +interrupt_;
    out.reply = gateway_.reply();
    out.window = window_;
    out.load = load();
    out.console_read = console_.ram_read();
    out.console_write = console_.ram_write(access.core_writes<Console>(), access.value);
    out.input_read = receiver_.queue().ram_read();
    out.input_write = receiver_.queue().ram_write(access.host_writes<Console>(), access.value);
    return out;
  }

  void tick(const In& in) {
    const Access access = gateway_.access();
    // The core's stores to DDR land before it rings the doorbell, or ends.
    BusRequest request = in.request;
    request.valid = in.selected && in.ddr.idle && !console_.full();
    gateway_.tick(in.host, request, in.platform, register_value(access, in), phase_ != kIdle);

    const bool host_reads = access.valid && !access.from_core && !access.write;
    console_.tick(access.core_writes<Console>(), host_reads && access.names<Console>());
    alarm_.tick(access.core_writes<Timer>(), access.value);
    receiver_.tick(access.host_writes<Console>(), access.core_reads<Console>(),
                   access.core_writes<ConsoleInput>(), access.value);
    if (!awake_) {
      alarm_ = {};
      receiver_ = {};
    }
    interrupt_ = in.platform_interrupt;
    step(access, in);
    awake_ = phase_ == kRunning || phase_ == kWiping;
  }

 private:
  enum Phase : unsigned { kIdle, kRunning, kStopping, kWiping, kDraining };
  static constexpr unsigned kWords = MemoryBytes / 4;

  MemoryWrite load() const {
    const Access& access = gateway_.access();
    const PairAddress address(load_word_ / 2);
    if (phase_ == kWiping) return {Bits<8>(0xff), address, {}};
    const bool loads = phase_ == kIdle && access.host_writes<LoadData>();
    const Bits<8> strobes(!loads ? 0 : load_word_.bit(0) ? 0xf0 : 0x0f);
    return {strobes, address, pair_of(access.value, access.value)};
  }

  void step(const Access& access, const In& in) {
    const CoreControl control =
        CoreControl::decode(access.host_writes<CoreControl>() ? +access.value : 0);
    if (phase_ == kIdle) {
      prepare(access, control);
    } else if (phase_ == kRunning) {
      run(access, in, control.stop);
    } else if (phase_ == kStopping) {
      phase_ = kWiping;
      load_word_ = 0;
    } else if (phase_ == kWiping) {
      if (load_word_ == kWords - 2) phase_ = kDraining;
      load_word_ += 2;
    } else if (in.ddr.idle) {
      phase_ = kIdle;
    }
  }

  void prepare(const Access& access, const CoreControl& control) {
    if (access.host_writes<LoadAddress>()) load_word_ = access.value / 4;
    if (access.host_writes<LoadData>()) load_word_ += 1;
    if (access.host_writes<WindowFirst>()) window_.first = WindowFirst::decode(access.value).page;
    if (access.host_writes<WindowLast>()) window_.last = WindowLast::decode(access.value).page;
    if (access.host_writes<LimitLow>()) limit_low_ = access.value;
    if (access.host_writes<LimitHigh>()) limit_high_ = access.value;
    if (control.start) {
      phase_ = kRunning;
      ending_ = Ending::kNone;
      cycles_ = 0;
    }
    if (control.stop) phase_ = kStopping;
  }

  void run(const Access& access, const In& in, bool stop) {
    unsigned ending = in.fault;
    if (in.ddr.failed) ending = Ending::kBusError;
    if (ending != Ending::kNone) {
      const std::uint32_t word = in.fault == Ending::kBadFetch ? in.fetch_word : in.request.word;
      trap_value_ = (in.ddr.failed ? +in.ddr.word : word) << 2;
    } else if (access.core_writes<TrapValue>()) {
      trap_value_ = access.value;
    }
    if (access.core_writes<TrapPc>()) trap_pc_ = access.value;
    if (access.core_writes<ExitCode>()) ending = Ending::kExit;
    if (access.core_writes<TrapCause>()) ending = Ending::kTrap;
    if (access.core_writes<ExitCode>() || access.core_writes<TrapCause>()) code_ = access.value;
    if (stop) ending = Ending::kStopped;
    if (cycles_ == pair_of(limit_low_, limit_high_)) ending = Ending::kLimit;

    ending_ = ending;
    culprit_ = in.ddr.failed ? +in.team.ddr_culprit : +in.team.culprit;
    if (ending == Ending::kNone) cycles_ += 1;
    if (ending != Ending::kNone) phase_ = kStopping;
  }

  std::uint32_t register_value(const Access& access, const In& in) const {
    const CoreStatus status{Bit(phase_ != kIdle), ending_, culprit_, console_.level()};
    CoreFeatures features;
    features.cores = in.team.cores;
    if (access.names<CoreStatus>()) return status.encode();
    if (access.names<CoreFeatures>()) return Features | features.encode();
    if (access.names<Console>()) {
      return access.from_core ? receiver_.oldest(in.input_data) : +console_.oldest(in.console_data);
    }
    if (access.names<ConsoleInput>()) return receiver_.queue().level();
    if (access.names<CoreCyclesLow>()) return static_cast<std::uint32_t>(cycles_);
    if (access.names<CoreCyclesHigh>()) return static_cast<std::uint32_t>(cycles_ >> 32);
    if (access.names<ExitCode>() || access.names<TrapCause>()) return code_;
    if (access.names<TrapPc>()) return trap_pc_;
    return access.names<TrapValue>() ? +trap_value_ : 0;
  }

  Gateway gateway_;
  ConsoleQueue console_;
  Receiver receiver_;
  Alarm alarm_;
  Bits<3> phase_;
  Bit awake_, interrupt_;
  Bits<bits_for(kWords - 1)> load_word_;
  Window window_;
  Word limit_low_;
  Bits<16> limit_high_;
  Bits<48> cycles_;
  Bits<4> ending_;
  Bits<2> culprit_;
  Word code_, trap_pc_, trap_value_;
};

}  // namespace riscv
}  // namespace fulgurite
