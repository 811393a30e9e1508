// Starts the other cores, and lets each sleep until a barrier, a lock, a signal or a command's end.
//
// A core sleeps in a load, which is answered once its event has come. All its earlier stores have
// landed by then, and the answer says whether it must empty its data cache. One core wakes a clock.
#pragma once

#include <array>

#include "../common/select.hpp"
#include "rotation.hpp"
#include "snooper.hpp"

namespace fulgurite {
namespace cluster {

// `Units` has a bit for each unit that the overlay has.
template <int Cores, unsigned Units>
class EventUnit {
 public:
  struct In {
    Bit wiping, idle;
    Access access;
    Touch touch;
    QueueStatus queue;
    Bits<64> tags;
    FULGURITE_PINS(wiping, idle, access, touch, queue, tags)
  };
  struct Out {
    std::array<Bit, Cores> reset;  // core 0 takes the supervisor's
    Word entry;
    Answer answer;
    Bit ring;
    Bits<4> fault;  // an Ending
    RamRead<Snooper::kDepth> tag_read;
    RamWrite<64, Snooper::kDepth> tag_write;
    FULGURITE_PINS(reset, entry, answer, ring, fault, tag_read, tag_write)
  };

  Out outputs() const {
    Out out{{},
            Word(riscv::Region::kMemory + 4 * entry_),
            answer_,
            ring_,
            fault_,
            snooper_.ram_read(),
            snooper_.ram_write()};
    for (int core = 0; core < Cores; ++core) out.reset[core] = !cores_[core].started;
    return out;
  }

  void tick(const In& in) {
    unsigned ready = 0;
    for (unsigned core = 0; core < Cores; ++core) {
      const bool waking = chosen_ && turns_.last() == core;
      if (cores_[core].asleep && !waking && has_come(cores_[core], in.queue)) ready |= 1U << core;
    }
    watch(in, ready);
    const bool gathered = has_gathered();

    wake(in.queue);
    ring_ = in.queue.pending && !in.queue.running && !locks_.bit(LockUse::kPlatform);
    const Access& access = in.access;
    chosen_ = !access.writes<Unlock>() && turns_.choose(ready);
    take(access);
    note(in, gathered);
  }

 private:
  // The events stay until the core has woken for them.
  struct State {
    Bit started, asleep;
    Register awaited;
    Bit released, has_work, progressed;
    CoreSet signals;
    Bit stale, caches_ddr;
  };

  bool is_free(unsigned lock, const QueueStatus& queue) const {
    return !locks_.bit(lock) && (lock != LockUse::kPlatform || !(queue.pending || queue.running));
  }

  bool has_come(const State& core, const QueueStatus& queue) const {
    const Register& awaited = core.awaited;
    if (awaited.is<Barrier>()) return core.released;
    if (awaited.is<Work>()) return core.has_work;
    if (awaited.is<Room>()) return !queue.full;
    if (awaited.is<Drained>()) return !queue.pending && !queue.running;
    if (awaited.is<Progress>()) return core.progressed;
    if (awaited.is<Signalled>()) return core.signals.bit(awaited.index<Signalled>());
    return !awaited.is<Lock>() || is_free(awaited.index<Lock>(), queue);
  }

  bool has_gathered() const {
    bool all = true;
    for (unsigned number = 0; number < Cores; ++number) {
      const State& core = cores_[number];
      const bool waits = core.asleep && core.awaited.template is<Barrier>() && !core.released;
      all = all && (waits || number > last_);
    }
    return all;
  }

  // Every event takes fewer clocks to arrive than `quiet_` counts.
  void watch(const In& in, unsigned ready) {
    bool quiet = ready == 0 && in.idle && !ring_ && !in.queue.running;
    for (unsigned core = 0; core < Cores; ++core) {
      quiet = quiet && (cores_[core].asleep || (core != 0 && !cores_[core].started));
    }
    if (quiet_ == 7) fault_ = riscv::Ending::kDeadlock;
    if (in.queue.failed) fault_ = riscv::Ending::kBadCommand;
    quiet_ = quiet ? quiet_ + 1 : 0;
  }

  // Two cores may have been ready for one lock, and then the second sleeps on.
  void wake(const QueueStatus& queue) {
    const State chosen = pick(cores_, turns_.last());
    answer_.valid = false;
    answer_.core = turns_.last();
    answer_.value = value_for(chosen);

    unsigned taken = 0;
    for (unsigned number = 0; number < Cores; ++number) {
      State& core = cores_[number];
      const Register& awaited = core.awaited;
      const bool locks = awaited.is<Lock>();
      if (!chosen_ || turns_.last() != number) continue;
      if (locks && !is_free(awaited.index<Lock>(), queue)) continue;
      answer_.valid = true;
      if (locks) taken = 1U << awaited.index<Lock>();
      consume(core);
    }
    locks_ = locks_ | taken;
  }

  unsigned value_for(const State& core) const {
    const Register& awaited = core.awaited;
    if (awaited.is<Finished>()) return pick(finished_, awaited.index<Finished>());
    return awaited.is<Core>() ? turns_.last() : +core.stale;
  }

  static void consume(State& core) {
    const Register& awaited = core.awaited;
    core.asleep = false;
    core.released = false;
    if (awaited.is<Work>()) core.has_work = false;
    if (awaited.is<Progress>()) core.progressed = false;
    if (awaited.is<Signalled>()) core.signals = core.signals & ~(1U << awaited.index<Signalled>());
    if (!awaited.is<Finished>() && !awaited.is<Core>()) core.stale = false;
  }

  void take(const Access& access) {
    if (access.writes<Entry>()) entry_ = access.value / 4;
    if (access.writes<Team>()) last_ = Team::decode(access.value).last;
    if (access.writes<Unlock>()) {
      locks_ = locks_ & ~(1U << Unlock::decode(access.value).lock);
      turns_.go_on_after(access.core);  // so a lock goes round
    }
    for (unsigned number = 0; number < Cores; ++number) {
      State& core = cores_[number];
      if (access.loads && access.core == number) {
        core.asleep = true;
        core.awaited = access.named;
      }
      if (access.writes<Team>() && number <= last_) core.started = core.has_work = Bit(true);
      if (access.writes<Send>() && Send::decode(access.value).core == number) {
        core.signals = core.signals | 1U << access.core;
      }
    }
  }

  void note(const In& in, bool gathered) {
    const unsigned hits = snooper_.hits(in.tags);
    const bool fills_from_ddr = in.touch.fills && is_ddr(in.touch.line * 4 * kLineWords);
    snooper_.tick(in.touch, hits, in.wiping);
    for (unsigned number = 0; number < Cores; ++number) {
      State& core = cores_[number];
      if (in.wiping) core.started = true;  // to zero its registers
      if (gathered && number <= last_) core.released = true;
      if (in.queue.ended != 0) core.progressed = true;

      // Any list may write DDR, and no core reads it meanwhile.
      if ((hits >> number & 1U) != 0 || (core.caches_ddr && !in.idle)) core.stale = true;
      core.caches_ddr = (core.caches_ddr && in.idle) || (fills_from_ddr && in.touch.core == number);
    }
    for (unsigned unit = 0; unit < kUnits; ++unit) {
      finished_[unit] = (Units >> unit & 1U) != 0 ? finished_[unit] + in.queue.ended.bit(unit) : 0;
    }
  }

  std::array<State, Cores> cores_;
  CoreNumber last_;  // of the team
  Bits<bits_for(riscv::Region::kMemory / 4 - 1)> entry_;
  Bits<Lock::kCount> locks_;
  std::array<decltype(Finished::count), kUnits> finished_;
  Snooper snooper_;
  Rotation<Cores> turns_;
  Bit chosen_, ring_;
  Answer answer_;
  Bits<3> quiet_;
  Bits<4> fault_;
};

}  // namespace cluster
}  // namespace fulgurite
