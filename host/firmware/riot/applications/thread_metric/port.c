// Thread-Metric's services on RIOT's. Its tests use one queue, one semaphore and one pool.
#include "port.h"

#include <string.h>

#include "irq.h"
#include "mbox.h"
#include "memarray.h"
#include "periph/timer.h"
#include "sema.h"
#include "thread.h"
#include "tm_api.h"

enum { kThreads = 6, kMessages = 8, kMessageWords = 4, kBlocks = 16, kBlockBytes = 128 };

static kernel_pid_t pids[kThreads];

static int status(bool succeeded) { return succeeded ? TM_SUCCESS : TM_ERROR; }

void tm_initialize(void (*initialize)(void)) { initialize(); }

static void* enter(void* entry) {
  ((void (*)(void))entry)();
  return NULL;
}

int tm_thread_create(int id, int priority, void (*entry)(void)) {
  static char stacks[kThreads][THREAD_STACKSIZE_DEFAULT];
  if ((unsigned)id >= kThreads) return TM_ERROR;
  pids[id] = thread_create(stacks[id], sizeof stacks[id], THREAD_PRIORITY_MAIN + priority,
                           THREAD_CREATE_SLEEPING, enter, entry, "test");
  return status(pids[id] > 0);
}

int tm_thread_resume(int id) { return status(thread_wakeup(pids[id]) == 1); }

// In RIOT a thread can suspend only itself, which is all that the tests do.
int tm_thread_suspend(int id) {
  if (pids[id] != thread_getpid()) return TM_ERROR;
  thread_sleep();
  return TM_SUCCESS;
}

void tm_thread_relinquish(void) { thread_yield(); }

// RIOT's messages hold one word, so each points to a copy of the suite's four.
static mbox_t queue;

int tm_queue_create(int id) {
  static msg_t messages[kMessages];
  mbox_init(&queue, messages, kMessages);
  return status(id == 0);
}

int tm_queue_send(int id, unsigned long* words) {
  static unsigned long copies[2 * kMessages][kMessageWords];
  static unsigned sent;
  msg_t message = {.content.ptr = copies[sent % ARRAY_SIZE(copies)]};
  memcpy(message.content.ptr, words, sizeof *copies);
  if (id != 0 || !mbox_try_put(&queue, &message)) return TM_ERROR;
  ++sent;
  return TM_SUCCESS;
}

int tm_queue_receive(int id, unsigned long* words) {
  msg_t message;
  if (id != 0 || !mbox_try_get(&queue, &message)) return TM_ERROR;
  const unsigned long* copy = message.content.ptr;
  for (unsigned i = 0; i < kMessageWords; ++i) words[i] = copy[i];
  return TM_SUCCESS;
}

static sema_t semaphore;

int tm_semaphore_create(int id) {
  sema_create(&semaphore, 1);
  return status(id == 0);
}

int tm_semaphore_get(int id) { return status(id == 0 && sema_try_wait(&semaphore) == 0); }

int tm_semaphore_put(int id) { return status(id == 0 && sema_post(&semaphore) == 0); }

static memarray_t pool;

int tm_memory_pool_create(int id) {
  static uint32_t blocks[kBlocks][kBlockBytes / 4];
  memarray_init(&pool, blocks, kBlockBytes, kBlocks);
  return status(id == 0);
}

int tm_memory_pool_allocate(int id, unsigned char** block) {
  const unsigned state = irq_disable();
  *block = id == 0 ? memarray_alloc(&pool) : NULL;
  irq_restore(state);
  return status(*block);
}

int tm_memory_pool_deallocate(int id, unsigned char* block) {
  if (id != 0 || !block) return TM_ERROR;
  const unsigned state = irq_disable();
  memarray_free(&pool, block);
  irq_restore(state);
  return TM_SUCCESS;
}

// A real interrupt, from the second timer.
static volatile bool pending;

static void interrupt(void* handler, int channel) {
  (void)channel;
  pending = false;
  ((void (*)(void))handler)();
}

void tm_on_interrupt(void (*handler)(void)) {
  timer_init(TIMER_DEV(1), CLOCK_CORECLOCK, interrupt, handler);
}

void tm_cause_interrupt(void) {
  pending = true;
  timer_set(TIMER_DEV(1), 0, 0);
  while (pending) continue;
}
