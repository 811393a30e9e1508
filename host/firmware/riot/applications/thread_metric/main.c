// One test of Thread-Metric beside the encrypted echo, for a series of short windows.
//
// The arguments are the key, the test's name, and a Window for each report. With an empty name the
// echo runs alone. fulgurite/benchmarks/riot.py is the other side.
#include <stdlib.h>
#include <string.h>

#include "fulgurite_cipher.h"
#include "port.h"
#include "secure_echo.h"
#include "table_aes.h"
#include "tm_api.h"
#include "ztimer.h"

enum { kTables = FG_DMA + 1, kNoCipher };

typedef struct {
  uint32_t cipher;  // an fg_coupling, or one of the above
  uint32_t microseconds;
} Window;

#define EACH_TEST(X)                                                  \
  X(basic_processing, NULL)                                           \
  X(cooperative_scheduling, NULL)                                     \
  X(preemptive_scheduling, NULL)                                      \
  X(interrupt_processing, tm_interrupt_handler)                       \
  X(interrupt_preemption_processing, tm_interrupt_preemption_handler) \
  X(message_processing, NULL)                                         \
  X(synchronization_processing, NULL)                                 \
  X(memory_allocation, NULL)
#define DECLARE(name, handler) void tm_##name##_test(void);
#define ROW(name, handler) {#name, tm_##name##_test, handler},

EACH_TEST(DECLARE)
void tm_interrupt_handler(void);
void tm_interrupt_preemption_handler(void);

static const struct {
  const char* name;
  void (*start)(void), (*handler)(void);
} kTests[] = {EACH_TEST(ROW)};

static cipher_t cipher;

static void choose(uint32_t choice) {
  const fg_buffer key = fg_argument(0);
  cipher.interface = NULL;
  if (choice == kNoCipher) return;
  if (choice != kTables) fulgurite_cipher_use(choice);
  const cipher_id_t id = choice == kTables ? &kTableAes : CIPHER_AES;
  if (cipher_init(&cipher, id, key.data, key.bytes) != CIPHER_INIT_SUCCESS) abort();
}

// The suite asks for 30 seconds, which take hours to simulate. Each report gets a window instead.
void tm_thread_sleep(int seconds) {
  static unsigned next;
  (void)seconds;
  const fg_buffer windows = fg_argument(2);
  if (next == windows.bytes / sizeof(Window)) exit(0);
  const Window window = ((const Window*)windows.data)[next++];
  choose(window.cipher);
  puts("window opens");
  ztimer_sleep(ZTIMER_USEC, window.microseconds);
  if (window.cipher < kTables && fulgurite_cipher_used() != window.cipher) {
    puts("ERROR: the overlay lacks that coupling");
  }
}

int main(void) {
  if (secure_echo_start(&cipher) != 0) abort();
  const fg_buffer name = fg_argument(1);
  while (name.bytes == 0) tm_thread_sleep(0);
  for (unsigned i = 0; i < ARRAY_SIZE(kTests); ++i) {
    if (strlen(kTests[i].name) == name.bytes && !memcmp(kTests[i].name, name.data, name.bytes)) {
      if (kTests[i].handler) tm_on_interrupt(kTests[i].handler);
      kTests[i].start();
      return 0;
    }
  }
  puts("ERROR: there is no such test");
  exit(2);
}
