// A UDP server that decrypts each message and sends it back, encrypted anew with AES-CCM.
// docs/reference/riot.md has the format.
#pragma once

#include "crypto/ciphers.h"

#define SECURE_ECHO_PORT 7

// Starts its thread, and returns 0 once it listens. It reads `*cipher` for each message. While
// that has no interface, datagrams go back as they came, which is for comparisons.
int secure_echo_start(const cipher_t* cipher);
