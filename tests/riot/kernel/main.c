// The port's parts, one for each letter that the first argument may hold.
#include <errno.h>
#include <fulgurite/core.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "crypto/ciphers.h"
#include "fulgurite_cipher.h"
#include "panic.h"
#include "periph/timer.h"
#include "thread.h"
#include "ztimer.h"

static char stack[THREAD_STACKSIZE_MAIN];

static void spawn(thread_task_func_t function) {
  thread_create(stack, sizeof stack, THREAD_PRIORITY_MAIN - 1, 0, function, NULL, "other");
}

static volatile unsigned ticks;

static void* tick(void* unused) {
  for (errno = EIO; ticks < 3; ++ticks) ztimer_sleep(ZTIMER_USEC, 200);
  return unused;
}

static void threads(void) {
  errno = EDOM;
  const uint32_t start = fg_cycles();
  spawn(tick);
  while (ticks < 3) continue;  // only preemption ends this
  const uint32_t preempted = fg_cycles();
  ztimer_sleep(ZTIMER_MSEC, 2);
  const uint32_t slept = fg_cycles();
  printf("%" PRIu32 " %" PRIu32 " %d\n", preempted - start, slept - preempted, errno == EDOM);
}

static void ring(void* when, int channel) { *(volatile uint32_t*)when = fg_cycles() + channel; }

static void second_timer(void) {
  volatile uint32_t rang = 0;
  const int refused = timer_init(1, 32768, ring, NULL);
  timer_init(1, CLOCK_CORECLOCK, ring, (void*)&rang);
  timer_set(1, 0, 5000);
  timer_clear(1, 0);
  ztimer_sleep(ZTIMER_USEC, 100);
  timer_set_absolute(1, 0, timer_read(1) + 10000);
  timer_stop(1);
  const uint32_t stopped = timer_read(1);
  ztimer_sleep(ZTIMER_USEC, 200);
  const bool stood = timer_read(1) == stopped && !rang;
  const uint32_t start = fg_cycles();
  timer_start(1);
  ztimer_sleep(ZTIMER_USEC, 200);
  printf("%d %d %" PRIu32 "\n", refused, stood, rang - start);
}

static void slow_reader(void) {
  for (int character; (character = getchar()) != '.'; putchar(character))
    ztimer_spin(ZTIMER_USEC, 5);
}

// Each row has its own key, and its block lies at an odd address in every other row.
typedef struct {
  uint8_t coupling, key_bytes, decrypts, odd, key[32], block[16];
} Row;

static void run_row(Row* row) {
  cipher_t cipher;
  _Alignas(4) uint8_t room[17];
  uint8_t* block = memcpy(room + row->odd, row->block, 16);
  if (cipher_init(&cipher, CIPHER_AES, row->key, row->key_bytes) != CIPHER_INIT_SUCCESS) abort();
  if ((row->decrypts ? cipher_decrypt : cipher_encrypt)(&cipher, block, block) != 1) abort();
  memcpy(row->block, block, 16);
}

static void blocks(void) {
  const fg_buffer table = fg_argument(1);
  fg_coupling chosen = FG_CFU;
  for (Row* row = table.data; row != (Row*)table.data + table.bytes / sizeof *row; ++row) {
    if (row->coupling != chosen) fulgurite_cipher_use(chosen = row->coupling);
    run_row(row);
    row->coupling = fulgurite_cipher_used();
  }
}

static void* intrude(void* unused) {
  for (unsigned i = 0; i < 20; ++i, ++ticks) {
    ztimer_sleep(ZTIMER_USEC, 20 + i);
    run_row((Row*)fg_argument(1).data + 1);
  }
  return unused;
}

// Both threads encrypt their block again and again, under different keys.
static void contend(void) {
  unsigned count = 0;
  for (spawn(intrude); ticks < 20; ++count) run_row(fg_argument(1).data);
  printf("%u\n", count);
}

int main(void) {
  const char part = *(char*)fg_argument(0).data;
  if (part == 't') threads();
  if (part == '2') second_timer();
  if (part == 'r') slow_reader();
  if (part == 'b') blocks();
  if (part == 'c') contend();
  if (part == 'i') __asm__ volatile(".word 0");
  if (part == 'p') core_panic(PANIC_GENERAL_ERROR, "on purpose");
  exit(42);
}
