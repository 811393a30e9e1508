// RIOT's CIPHER_AES, and so each of its modes, runs on the coprocessor with no change to a program.
// RIOT's own software serves where the hardware lacks the coupling or the size of key.
#pragma once

#include <fulgurite/core.h>

// For all later blocks. It starts as FG_CFU, and FG_SOFTWARE is RIOT's own AES.
void fulgurite_cipher_use(fg_coupling coupling);

// How the latest block was made.
fg_coupling fulgurite_cipher_used(void);

// Zeroes the latest key in the driver and the coprocessor. Each cipher_t keeps its own.
void fulgurite_cipher_wipe(void);
