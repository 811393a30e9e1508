// The lock on the library's own state, against other tasks and other cores.
#include "hardware.h"

// `holder` is a core's number plus 1. A stale copy will do: only a core itself writes its own.
static struct {
  uint32_t holder, depth, status;
} section;

void fg_enter(void) {
  const uint32_t status = fg_mask(), holder = fg_core() + 1;
  if (section.holder != holder) {
    fg_take_lock(FG_CLUSTER_LOCK_USE_LIBRARY);
    section.holder = holder;
    section.status = status;
  }
  section.depth += 1;
}

void fg_leave(void) {
  if (--section.depth != 0) return;
  const uint32_t status = section.status;
  section.holder = 0;
  fg_free_lock(FG_CLUSTER_LOCK_USE_LIBRARY);
  fg_unmask(status);
}
