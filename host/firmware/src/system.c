// What picolibc asks of the system: a start, a heap, streams, a lock and a way to end.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/lock.h>
#include <unistd.h>

#include "hardware.h"

extern char fg_heap_start[];
static char* heap_limit;

void __libc_init_array(void);  // NOLINT(bugprone-reserved-identifier): it is picolibc's
int main(int argc, char** argv);

_Noreturn void fg_start(void) {
  heap_limit = fg_init();
  __libc_init_array();
  exit(main(0, (char*[]){NULL}));
}

// The heap is what the program leaves of local memory. The stack lies on the program's other side.
void* sbrk(ptrdiff_t bytes) {
  static char* end = fg_heap_start;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): sbrk fails so
  if (bytes > heap_limit - end || bytes < fg_heap_start - end) return (void*)-1;
  end += bytes;
  return end - bytes;
}

static int console_put(char character, FILE* stream) {
  (void)stream;
  REGISTER(FG_RISCV_CONSOLE) = (uint8_t)character;
  return 0;
}

static int nothing_to_get(FILE* stream) { return (void)stream, _FDEV_EOF; }

// NOLINTNEXTLINE(misc-non-copyable-objects): this is how picolibc defines a stream
static FILE console = FDEV_SETUP_STREAM(console_put, nothing_to_get, NULL, _FDEV_SETUP_RW);
FILE* const stdout = &console;
FILE* const stderr = &console;

// The library's one lock, which guards the heap.
struct __lock {
  char unused;
} __lock___libc_recursive_mutex;

void __retarget_lock_acquire_recursive(_LOCK_T lock) { (void)lock, fg_enter(); }
void __retarget_lock_release_recursive(_LOCK_T lock) { (void)lock, fg_leave(); }

void _exit(int code) {
  REGISTER(FG_RISCV_EXIT_CODE) = code;
  for (;;) __asm__ volatile("wfi");
}

pid_t getpid(void) { return 1; }

// A signal with no handler ends the program with the code that a shell reports: 134 for abort.
int kill(pid_t process, int number) {
  (void)process;
  _exit(128 + number);
}
