// Runs the overlay's engines with the same command lists as Python. The commands are in
// <fulgurite/layouts/ENGINE.h>, under their Python names.
#pragma once

#include "core.h"
#include "layouts/platform.h"

// The end of one command; 0 is none.
typedef uint32_t fg_event;

typedef struct {
  uint32_t (*commands)[16];  // in DDR
  unsigned count, capacity;
  fg_event latest[16];  // of each unit
} fg_list;

// Takes room for `capacity` commands from fg_shared.
int fg_list_init(fg_list* list, unsigned capacity);
void fg_list_clear(fg_list* list);

// Adds a command that starts after the events which follow it, and returns its own.
#define fg_list_add(list, command, ...)                                \
  fg_list_add_after(list, command, (const fg_event[]){0, __VA_ARGS__}, \
                    sizeof((const fg_event[]){0, __VA_ARGS__}) / sizeof(fg_event))
fg_event fg_list_add_after(fg_list* list, const void* command, const fg_event* after, size_t count);

// Rings the doorbell and sleeps until the interrupt. It returns 0, a FG_PLATFORM_FAULT_, or
// FG_NO_ROOM if more commands were added than fit. Tasks take turns.
int fg_list_run(const fg_list* list);

// The same in two steps. In between the core is free, but an access to DDR waits for the list.
int fg_list_start(const fg_list* list);
int fg_list_finish(void);

// Fills a key slot, once no list runs. `kind` is a FG_PLATFORM_KEY_KIND_; an AES key has its size.
int fg_load_key(unsigned slot, const void* key, size_t bytes, unsigned kind);

// One of the overlay's parameters, such as "bfus"; -1 if it has no such.
int fg_parameter(const char* name);
