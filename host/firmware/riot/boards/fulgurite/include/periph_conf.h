#pragma once

#include "periph_cpu.h"

#define TIMER_NUMOF 2  // both count the core's clock; ztimer takes the first
#define UART_NUMOF 1   // the console, which has no baud rate
