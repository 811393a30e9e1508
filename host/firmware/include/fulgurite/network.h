// Runs a network that Python's `Network.export` wrote, on the overlay's engines.
#pragma once

#include <stdbool.h>

#include "overlay.h"

#define FG_NETWORK_FORMAT 1

// Beside core.h's errors, and the overlay's faults, which are positive.
enum {
  FG_WRONG_OVERLAY = -16,  // the network was planned for another
  FG_WRONG_DATA = -17,     // damaged, or from another export
  FG_WRONG_KEY = -18,
  FG_CLIPPED = -19,  // the image is too far from those of calibration
};

typedef enum { FG_FLOAT32, FG_UINT8, FG_INT8 } fg_network_type;

typedef struct {
  uint32_t offset, count;  // in the data
} fg_network_table;

typedef struct {
  const char* name;
  int value;
} fg_network_parameter;

// An input or an output, for one image.
typedef struct {
  const char* name;  // the model's own, in UTF-8
  fg_network_type type;
  uint32_t values;

  // The rest is the library's.
  fg_network_table pieces;
  bool direct, scaled, bounded, padded;
  int32_t offset;
  uint32_t allowed, softmax;
  float largest, low, high;
} fg_network_array;

typedef struct {
  const char *name, *overlay, *board;  // the last two are what it was planned for
  const fg_network_parameter* parameters;
  const fg_network_array *inputs, *outputs;
  unsigned parameter_count, input_count, output_count;
  uint32_t data_bytes;

  // The rest is the library's.
  uint32_t command_format, checksum[2], bits, room_bytes, regions, staged_bytes;
  fg_network_table commands, in_data, in_room, tweaks, tallies, tally_piece;
  uint32_t key_check;  // its offset, or 0 with no key
  uint64_t key_check_sector;
} fg_network_model;

typedef struct {
  char error[160];  // why the last call failed, as a sentence

  // The rest is the library's.
  const fg_network_model* model;
  const char* data;
  char* room;
  fg_list list, transfer;
  uint64_t nonce;
  uint32_t first_region;  // of this run: each has tweaks of its own
} fg_network;

// `data` is the export's .bin, in DDR, where it must stay. Opening reads it once, to check it.
//
// An export with a key needs the key's halves in slots 0 and 1, and a `nonce` that is not zero and
// never repeats under that key: take 64 random bits. Without a key, `nonce` is ignored.
int fg_network_open(fg_network* net, const fg_network_model* model, fg_buffer data, uint64_t nonce);

// One image, with an array for each of the model's inputs and outputs, in local memory or in DDR.
// It overwrites the scratchpad, and converts the values on all cores. After FG_CLIPPED the outputs
// are as they were.
int fg_network_run(fg_network* net, const void* const inputs[], void* const outputs[]);
