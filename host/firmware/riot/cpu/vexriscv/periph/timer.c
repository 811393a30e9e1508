// RIOT's timers: the core's cycle counter, and its one alarm, set for whichever is due first.
#include "periph/timer.h"

#include <fulgurite/core.h>

#include "irq.h"
#include "macros/utils.h"

typedef struct {
  timer_isr_ctx_t handler;
  uint64_t origin;  // the cycle at which it read 0; while it is stopped, what it reads
  uint64_t due;     // a reading
  bool running, armed;
} Timer;

static Timer timers[TIMER_NUMOF];

static uint64_t reading(const Timer* timer) {
  return timer->running ? fg_cycles64() - timer->origin : timer->origin;
}

static void set_alarm(void) {
  uint32_t soonest = 0;
  for (const Timer* timer = timers; timer != timers + TIMER_NUMOF; ++timer) {
    if (!timer->running || !timer->armed) continue;
    const uint64_t now = reading(timer);
    const uint32_t left = timer->due > now ? timer->due - now : 1;
    soonest = soonest ? MIN(soonest, left) : left;
  }
  fg_set_timer(soonest);
}

static void set_running(tim_t dev, bool running) {
  const unsigned state = irq_disable();
  if (dev < TIMER_NUMOF && timers[dev].running != running) {
    timers[dev].origin = fg_cycles64() - timers[dev].origin;
    timers[dev].running = running;
    set_alarm();
  }
  irq_restore(state);
}

static int arm(tim_t dev, int channel, bool armed, uint32_t value, bool absolute) {
  if (dev >= TIMER_NUMOF || channel != 0) return -1;
  const unsigned state = irq_disable();
  const uint64_t now = reading(&timers[dev]);
  timers[dev].due = now + (absolute ? value - (uint32_t)now : value);
  timers[dev].armed = armed;
  set_alarm();
  irq_restore(state);
  return 0;
}

int timer_init(tim_t dev, uint32_t freq, timer_cb_t cb, void* arg) {
  if (dev >= TIMER_NUMOF || freq != CLOCK_CORECLOCK) return -1;
  timer_stop(dev);
  timers[dev] = (Timer){.handler = {cb, arg}};
  timer_start(dev);
  return 0;
}

int timer_set(tim_t dev, int channel, unsigned timeout) {
  return arm(dev, channel, true, timeout, false);
}

int timer_set_absolute(tim_t dev, int channel, unsigned value) {
  return arm(dev, channel, true, value, true);
}

int timer_clear(tim_t dev, int channel) { return arm(dev, channel, false, 0, false); }

unsigned timer_read(tim_t dev) { return dev < TIMER_NUMOF ? reading(&timers[dev]) : 0; }

void timer_start(tim_t dev) { set_running(dev, true); }

void timer_stop(tim_t dev) { set_running(dev, false); }

// riscv_common calls it for the core's timer interrupt.
void timer_isr(void) {
  uart_isr();
  for (Timer* timer = timers; timer != timers + TIMER_NUMOF; ++timer) {
    if (timer->running && timer->armed && reading(timer) >= timer->due) {
      timer->armed = false;
      timer->handler.cb(timer->handler.arg, 0);
    }
  }
  set_alarm();
}
