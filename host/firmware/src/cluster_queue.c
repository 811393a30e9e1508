// Commands that go straight to the platform's queue.
#include <fulgurite/cluster.h>

#include "hardware.h"

enum { kCommandWords = 16 };

static uint32_t queued[kUnits];

// An event is its command's number among those of its unit, and then that unit.
static fg_event latest(unsigned unit) { return queued[unit] * kUnits + unit; }

fg_event fg_queue_after(const void* command, const fg_event* after, size_t count) {
  const word* words = command;
  const unsigned unit = words[0] >> 3 & (kUnits - 1);
  const uint32_t status = fg_mask();
  fg_take_lock(FG_CLUSTER_LOCK_USE_QUEUE);
  fg_sleep_on(FG_CLUSTER_ROOM);

  // A unit runs one command at a time, so only its latest can still be unfinished.
  uint32_t wait = 0;
  for (size_t i = 0; i < count; ++i) {
    const unsigned other = after[i] % kUnits;
    if (after[i] && after[i] == latest(other)) wait |= wait_bit(other);
  }
  FG_EVENT_REGISTER(FG_CLUSTER_COMMAND) = words[0] | wait << 8;
#pragma GCC unroll 15
  for (unsigned i = 1; i < kCommandWords; ++i) FG_EVENT_REGISTER(FG_CLUSTER_COMMAND) = words[i];

  queued[unit] += 1;
  const fg_event event = latest(unit);
  fg_free_lock(FG_CLUSTER_LOCK_USE_QUEUE);
  fg_unmask(status);
  return event;
}

static bool has_ended(fg_event event) {
  const unsigned unit = event % kUnits;
  const uint32_t finished = FG_EVENT_REGISTER(FG_CLUSTER_FINISHED + 4 * unit);
  return (int32_t)(finished * kUnits + unit - event) >= 0;
}

bool fg_is_done(fg_event event) {
  if (!has_ended(event)) return false;
  fg_sleep_on(FG_CLUSTER_CACHE);
  return true;
}

void fg_wait(fg_event event) {
  for (bool done = false; !done;) {
    const uint32_t status = fg_mask();  // or another task could take the event that wakes this one
    done = fg_is_done(event);
    if (!done) fg_sleep_on(FG_CLUSTER_PROGRESS);
    fg_unmask(status);
  }
}

void fg_wait_all(void) { fg_sleep_on(FG_CLUSTER_DRAINED); }
