#pragma once

#include "periph_cpu_common.h"

#define PROVIDES_PM_OFF
#define PERIPH_TIMER_PROVIDES_SET
#define TIMER_CHANNEL_NUMOF 1

// The console and the timers share one interrupt.
void uart_isr(void);
