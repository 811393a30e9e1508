// Any Fulgurite overlay that has the soft core.
#pragma once

#include "cpu.h"
#include "periph_conf.h"

#define CONFIG_ZTIMER_USEC_BASE_FREQ CLOCK_CORECLOCK
