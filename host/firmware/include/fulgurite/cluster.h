// Several cores at once: parallel loops, barriers, locks, the scratchpad, and the engines' queue.
//
// main() runs on core 0. What one core stores to ordinary memory, another sees after both have
// passed a barrier, a lock, a signal, or the start or end of fg_parallel. The scratchpad is not
// cached, so it needs none of these.
#pragma once

#include <stdbool.h>

#include "core.h"
#include "layouts/cluster.h"
#include "overlay.h"

enum { FG_MOST_CORES = 4, FG_LOCKS = FG_CLUSTER_LOCK_USE_FIRST_RESERVED };

extern uint32_t fg_cluster_cores;  // that the overlay has; 0 if it is no cluster

#define FG_EVENT_REGISTER(offset) (((volatile uint32_t*)FG_CLUSTER_REGION_EVENTS)[(offset) / 4])

// Sleeps in one of the event unit's registers, and then sees what the others have stored.
static inline void fg_sleep_on(unsigned offset) {
  __asm__ volatile("" : : : "memory");
  if (__builtin_expect(FG_EVENT_REGISTER(offset), 0)) fg_flush_data_cache();
  __asm__ volatile("" : : : "memory");
}

// From here to fg_await, all works on an overlay with one core too.

// This core's number, from 0.
static inline unsigned fg_core(void) {
  return fg_cluster_cores ? FG_EVENT_REGISTER(FG_CLUSTER_CORE) : 0;
}

// How many cores fg_parallel uses: all, unless fg_use_cores has said otherwise outside it.
unsigned fg_cores(void);
int fg_use_cores(unsigned cores);

// Calls `work` on each core, and returns when all have. Calling it from within `work` aborts.
// From the first call on, each core has an equal share of the stack.
void fg_parallel(void (*work)(void* argument), void* argument);

// Gives each core a run of the indices below `count`. Within fg_parallel, the caller takes all.
void fg_parallel_for(size_t count, void (*body)(size_t first, size_t end, void* argument),
                     void* argument);

// Sleeps until every core within fg_parallel has come here. Outside it, returns at once.
static inline void fg_barrier(void) {
  if (fg_cluster_cores) fg_sleep_on(FG_CLUSTER_BARRIER);
}

// Sleeps until this core has the lock, one below FG_LOCKS. Waiting cores get it in turn. It keeps
// out other cores, not this core's other tasks.
void fg_lock(unsigned lock);
void fg_unlock(unsigned lock);

// fg_await sleeps until that core has signalled this one. Signals do not add up.
void fg_signal(unsigned core);
void fg_await(unsigned core);

// The rest needs a cluster.

#define FG_SCRATCHPAD ((char*)FG_CLUSTER_REGION_SCRATCHPAD)

// The address that commands take for a place in the scratchpad.
static inline uint32_t fg_local(const volatile void* place) {
  return (uintptr_t)place - FG_CLUSTER_REGION_SCRATCHPAD;
}

// Queues a command that starts after the events which follow it, and returns its own. It sleeps
// while the queue is full. A command that fails ends the program.
#define fg_queue(command, ...)                                \
  fg_queue_after(command, (const fg_event[]){0, __VA_ARGS__}, \
                 sizeof((const fg_event[]){0, __VA_ARGS__}) / sizeof(fg_event))
fg_event fg_queue_after(const void* command, const fg_event* after, size_t count);

// Whether a command from fg_queue has ended. If so, this core sees its results.
bool fg_is_done(fg_event event);

// Sleep until it has, or until all have.
void fg_wait(fg_event event);
void fg_wait_all(void);
