#pragma once

// Larger than RIOT's, as each stack also holds picolibc's thread-local data.
#ifndef THREAD_STACKSIZE_DEFAULT
#define THREAD_STACKSIZE_DEFAULT 1536
#endif
#ifndef THREAD_STACKSIZE_IDLE
#define THREAD_STACKSIZE_IDLE 512
#endif

#include "cpu_conf_common.h"
