#include <fulgurite/overlay.h>
#include <stdlib.h>
#include <string.h>

#include "hardware.h"

enum { kExternalInterrupt = 1 << 11, kCommandBytes = 64, kKeySlots = 4 };
enum { kMostCommands = 1 << 19, kDescriptionWords = 1 << FG_PLATFORM_DESCRIPTION_INDEX_WORD_WIDTH };

static volatile bool taken[FG_MOST_CORES];  // by a task whose list has not been finished

int fg_list_init(fg_list* list, unsigned capacity) {
  void* room = capacity <= kMostCommands ? fg_shared((size_t)capacity * kCommandBytes) : NULL;
  *list = (fg_list){.commands = room, .capacity = room ? capacity : 0};
  return room ? 0 : FG_NO_ROOM;
}

void fg_list_clear(fg_list* list) {
  *list = (fg_list){.commands = list->commands, .capacity = list->capacity};
}

fg_event fg_list_add_after(fg_list* list, const void* command, const fg_event* after,
                           size_t count) {
  // A unit runs one command at a time, so only its latest can still be unfinished.
  uint32_t wait = 0;
  for (size_t i = 0; i < count; ++i) {
    const unsigned other = after[i] % kUnits;
    if (after[i] && after[i] == list->latest[other]) wait |= wait_bit(other);
  }
  const word header = *(const word*)command;
  if (list->count < list->capacity) {
    memcpy(list->commands[list->count], command, kCommandBytes);
    list->commands[list->count][0] = header | wait << 8;
  }
  const unsigned unit = header >> 3 & (kUnits - 1);
  return list->latest[unit] = ++list->count * kUnits + unit;
}

// First among this core's tasks, since a core that sleeps on a lock runs none of them.
static void take_turn(void) {
  const unsigned core = fg_core();
  for (bool was_taken = true; was_taken;) {
    const uint32_t status = fg_mask();
    was_taken = taken[core];
    taken[core] = true;
    fg_unmask(status);
  }
  fg_take_lock(FG_CLUSTER_LOCK_USE_PLATFORM);
}

static void end_turn(void) {
  fg_free_lock(FG_CLUSTER_LOCK_USE_PLATFORM);
  taken[fg_core()] = false;
}

static void take_back_interrupt(void) {
  const uint32_t pending = REGISTER(FG_PLATFORM_ISR);
  REGISTER(FG_PLATFORM_ISR) = pending;
}

int fg_list_start(const fg_list* list) {
  if (list->count > list->capacity) return FG_NO_ROOM;
  take_turn();
  take_back_interrupt();
  REGISTER(FG_PLATFORM_GIE) = 1;
  REGISTER(FG_PLATFORM_IER) = 1;
  REGISTER(FG_PLATFORM_LIST_ADDRESS) = (uintptr_t)list->commands;
  REGISTER(FG_PLATFORM_LIST_COUNT) = list->count;
  REGISTER(FG_PLATFORM_CTRL) = 1U << FG_PLATFORM_CTRL_START_LOW;
  return 0;
}

int fg_list_finish(void) {
  // The overlay's interrupt ends `wfi`, but is never taken. The timer's is, between two sleeps.
  while (!FG_FIELD(REGISTER(FG_PLATFORM_CTRL), FG_PLATFORM_CTRL_IDLE)) {
    const uint32_t status = fg_mask();
    __asm__ volatile("csrs mie, %0; wfi; csrc mie, %0" : : "r"(kExternalInterrupt));
    fg_unmask(status);
  }
  take_back_interrupt();
  const int fault = (int)FG_FIELD(REGISTER(FG_PLATFORM_STATUS), FG_PLATFORM_STATUS_CODE);
  fg_flush_data_cache();
  end_turn();
  return fault;
}

int fg_list_run(const fg_list* list) {
  const int error = fg_list_start(list);
  return error ? error : fg_list_finish();
}

int fg_load_key(unsigned slot, const void* key, size_t bytes, unsigned kind) {
  word words[8] = {0};
  if (slot >= kKeySlots || bytes > sizeof words || kind > FG_PLATFORM_KEY_KIND_SEED) {
    return FG_BAD_ARGUMENT;
  }
  const bool aes = kind >= FG_PLATFORM_KEY_KIND_AES128 && kind <= FG_PLATFORM_KEY_KIND_AES256;
  if (aes && bytes != 16 + 8 * (kind - FG_PLATFORM_KEY_KIND_AES128)) return FG_BAD_ARGUMENT;
  memcpy(words, key, bytes);
  take_turn();
  for (unsigned i = 0; i < 8; ++i) REGISTER(FG_PLATFORM_KEY_DATA + 4 * i) = words[i];
  REGISTER(FG_PLATFORM_KEY_COMMIT) =
      slot << FG_PLATFORM_KEY_COMMIT_SLOT_LOW | kind << FG_PLATFORM_KEY_COMMIT_KIND_LOW;
  end_turn();
  explicit_bzero(words, sizeof words);
  return 0;
}

int fg_parameter(const char* name) {
  word text[kDescriptionWords + 1] = {0};
  for (unsigned i = 0; i < kDescriptionWords && (i == 0 || text[i - 1] >> 24); ++i) {
    fg_enter();
    REGISTER(FG_PLATFORM_DESCRIPTION_INDEX) = i;
    text[i] = REGISTER(FG_PLATFORM_DESCRIPTION);
    fg_leave();
  }
  const size_t length = strlen(name);
  for (const char* space = (const char*)text; (space = strchr(space, ' ')); ++space) {
    if (!strncmp(space + 1, name, length) && space[1 + length] == '=')
      return atoi(space + 2 + length);
  }
  return -1;
}
