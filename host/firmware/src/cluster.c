// Starts the other cores, and hands them work.
#include <assert.h>
#include <fulgurite/cluster.h>
#include <picotls.h>
#include <stdio.h>
#include <unistd.h>

#include "hardware.h"

enum { kStackPage = 1 << FG_CLUSTER_STACK_FLOOR_PAGE_LOW, kLineBytes = 124 };
enum { kTlsAlignment = 64 };  // as in link.ld

extern char fg_stack_top[];
void fg_other_start(void);

uint32_t fg_stack_share;  // 0 until the others start

static unsigned wanted_cores;
static struct {
  void (*work)(void*);  // NULL outside fg_parallel
  void* argument;
  int (*put)(char, FILE*);  // the console's own
} job;

static _Thread_local struct {
  unsigned length;
  char text[kLineBytes];
} line;

static size_t room_for_tls(void) { return (_tls_size() + 2 * kTlsAlignment) & -kTlsAlignment; }

static void make_tls(char* room) {
  room += -(uintptr_t)room % kTlsAlignment;
  _init_tls(room);
  _set_tls(room);
}

// Core 0 starts out on the first values of thread-local variables, which the others must copy.
__attribute__((constructor(101))) static void spare_first_values(void) {
  if (fg_cluster_cores <= 1) return;
  char* room = sbrk((ptrdiff_t)room_for_tls());
  assert((intptr_t)room != -1 && "no memory is left for thread-local variables");
  make_tls(room);
}

static void print_line(void) {
  if (line.length == 0) return;
  fg_enter();
  for (unsigned i = 0; i < line.length; ++i) job.put(line.text[i], stdout);
  fg_leave();
  line.length = 0;
}

static int put_in_line(char character, FILE* stream) {
  (void)stream;
  line.text[line.length++] = character;
  if (character == '\n' || line.length == kLineBytes) print_line();
  return 0;
}

static void take_part(void) {
  job.work(job.argument);
  print_line();
  fg_barrier();
}

unsigned fg_cores(void) {
  if (wanted_cores) return wanted_cores;
  return fg_cluster_cores ? fg_cluster_cores : 1;
}

int fg_use_cores(unsigned cores) {
  if (job.work || cores == 0 || (cores > 1 && cores > fg_cluster_cores)) return FG_BAD_ARGUMENT;
  wanted_cores = cores;
  return 0;
}

// Core 0 has the highest share, so the others may store to its variables.
static void guard_stack(unsigned core) {
  FG_EVENT_REGISTER(FG_CLUSTER_STACK_FLOOR) = (uintptr_t)fg_stack_top - (core + 1) * fg_stack_share;
}

static void prepare_others(void) {
  const uint32_t pages = ((uintptr_t)fg_stack_top - FG_RISCV_REGION_MEMORY) / kStackPage;
  fg_stack_share = pages / fg_cluster_cores * kStackPage;
  guard_stack(0);
  // Core 0 may be below its share already, and this store finds that out.
  __asm__ volatile("sw zero, -4(sp)");
  FG_EVENT_REGISTER(FG_CLUSTER_ENTRY) = (uintptr_t)fg_other_start;
}

static void set_team(unsigned cores) {
  __asm__ volatile("" : : : "memory");
  FG_EVENT_REGISTER(FG_CLUSTER_TEAM) = cores - 1;
}

_Noreturn void fg_other_main(unsigned core) {
  __asm__ volatile("csrwi 0xbc0, 1");  // lets the overlay's interrupt end `wfi`
  guard_stack(core);
  make_tls(__builtin_alloca(room_for_tls()));
  for (;;) {
    fg_sleep_on(FG_CLUSTER_WORK);
    take_part();
  }
}

void fg_parallel(void (*work)(void*), void* argument) {
  assert(!job.work && "fg_parallel does not nest");
  const unsigned cores = fg_cores();
  job.work = work;
  job.argument = argument;
  if (cores == 1) {
    work(argument);
  } else {
    if (!fg_stack_share) prepare_others();
    job.put = stdout->put;
    stdout->put = put_in_line;
    set_team(cores);
    take_part();
    set_team(1);
    stdout->put = job.put;
  }
  job.work = NULL;
  job.argument = NULL;
}

typedef struct {
  size_t count;
  void (*body)(size_t, size_t, void*);
  void* argument;
} Loop;

static void run_share(void* argument) {
  const Loop* loop = argument;
  const size_t core = fg_core(), each = loop->count / fg_cores(), longer = loop->count % fg_cores();
  const size_t first = core * each + (core < longer ? core : longer);
  const size_t end = first + each + (core < longer);
  if (first != end) loop->body(first, end, loop->argument);
}

void fg_parallel_for(size_t count, void (*body)(size_t, size_t, void*), void* argument) {
  if (!job.work) {
    fg_parallel(run_share, &(Loop){count, body, argument});
  } else if (count) {
    body(0, count, argument);
  }
}

void fg_lock(unsigned lock) {
  assert(lock < FG_LOCKS);
  fg_take_lock(lock);
}

void fg_unlock(unsigned lock) {
  assert(lock < FG_LOCKS);
  fg_free_lock(lock);
}

void fg_signal(unsigned core) {
  assert(core < fg_cores());
  __asm__ volatile("" : : : "memory");
  if (fg_cluster_cores) FG_EVENT_REGISTER(FG_CLUSTER_SEND) = core;
}

void fg_await(unsigned core) {
  assert(core < fg_cores());
  if (fg_cluster_cores) fg_sleep_on(FG_CLUSTER_SIGNALLED + 4 * core);
}
