#pragma once

#include "crypto/ciphers.h"

// The software to beat: AES with four tables and a key schedule that is made once. RIOT's own makes
// it for each block. It only encrypts, as CCM needs, with one key at a time; its time shows
// secrets.
extern const cipher_interface_t kTableAes;
