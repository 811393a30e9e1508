// The tables in the data are written by fulgurite/network/export/data.py.
#include <fulgurite/cluster.h>
#include <fulgurite/layouts/aes.h>
#include <fulgurite/layouts/scratchpad.h>
#include <fulgurite/network.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "hardware.h"

enum { kCommandBytes = 64, kRowBytes = 64, kDataSlot = 0, kTweakSlot = 1 };

static const char kMagic[16] = "fulgurite-net";

// Some sectors of a tensor in the room. A tweak is its sector, its region and the nonce.
typedef struct {
  uint32_t offset, region, first_sector, sectors, sector_bytes;
  fg_network_table runs;
} Piece;

// Values with one scale, at even steps in an array and in a piece.
typedef struct {
  int32_t count, index, index_step, offset, offset_step;
  float step, zero, gain, bias;
} Run;

typedef struct {
  uint32_t index, allowed, layer_name;
} Tally;

// Between an array and a piece's plaintext.
typedef struct {
  const fg_network_array* array;
  const Run* runs;
  const void* from;
  void* to;
  uint32_t bits;
  uint32_t clipped[FG_MOST_CORES], too_large[FG_MOST_CORES];
} Conversion;

__attribute__((format(printf, 3, 4))) static int fail(fg_network* net, int error,
                                                      const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(net->error, sizeof net->error, format, arguments);
  va_end(arguments);
  return error;
}

static const void* entries(const fg_network* net, fg_network_table table) {
  return net->data + table.offset;
}

static bool has_key(const fg_network* net) { return net->model->key_check != 0; }

static int run_list(fg_network* net, const fg_list* list) {
  const int fault = fg_list_run(list);
  if (fault == FG_PLATFORM_FAULT_BAD_KEY) {
    return fail(net, FG_WRONG_KEY, "%s needs the halves of its key in slots 0 and 1",
                net->model->name);
  }
  return fault ? fail(net, fault, "the overlay stopped with fault %d", fault) : 0;
}

static int run_command(fg_network* net, const void* command) {
  fg_list_clear(&net->transfer);
  fg_list_add(&net->transfer, command);
  return run_list(net, &net->transfer);
}

// Between DDR and the start of the scratchpad.
static int crypt(fg_network* net, bool decrypt, const char* far, uint32_t sectors, uint32_t bytes,
                 const uint64_t tweak[2]) {
  return run_command(
      net, FG_AES_XTS(.decrypt = decrypt, .key_slot = kDataSlot, .tweak_slot = kTweakSlot,
                      .source = decrypt ? (uintptr_t)far : 0, .source_local = !decrypt,
                      .destination = decrypt ? 0 : (uintptr_t)far, .destination_local = decrypt,
                      .rows = sectors, .row_bytes = bytes, .source_stride = bytes,
                      .destination_stride = bytes, .tweak = {tweak[0], tweak[1]}));
}

static int crypt_piece(fg_network* net, bool decrypt, const Piece* piece) {
  if (!has_key(net)) return 0;
  const uint64_t low = (uint64_t)(net->first_region + piece->region) << 32 | piece->first_sector;
  return crypt(net, decrypt, net->room + piece->offset, piece->sectors, piece->sector_bytes,
               (const uint64_t[]){low, net->nonce});
}

// Under a key, plaintext never leaves the chip.
static char* plaintext(const fg_network* net, const Piece* piece) {
  return has_key(net) ? FG_SCRATCHPAD : net->room + piece->offset;
}

static int check_overlay(fg_network* net) {
  const fg_network_model* model = net->model;
  for (unsigned i = 0; i < model->parameter_count; ++i) {
    const fg_network_parameter planned = model->parameters[i];
    const int found = fg_parameter(planned.name);
    if (found == planned.value) continue;
    char has[16] = "none";
    if (found >= 0) snprintf(has, sizeof has, "%d", found);
    return fail(net, FG_WRONG_OVERLAY,
                "%s was planned for %s on %s, with %s=%d, but this overlay has %s", model->name,
                model->overlay, model->board, planned.name, planned.value, has);
  }
  if (FG_FIELD(REGISTER(FG_PLATFORM_FORMAT), FG_PLATFORM_FORMAT_VERSION) != model->command_format) {
    return fail(net, FG_WRONG_OVERLAY, "%s and this overlay are from different releases",
                model->name);
  }
  if (has_key(net) && (fg_parameter("cores") < 0 || fg_parameter("aes_stages") < 0)) {
    return fail(net, FG_WRONG_OVERLAY, "%s has a key, which needs a cluster with AES", model->name);
  }
  return 0;
}

static int check_data(fg_network* net, fg_buffer data) {
  const fg_network_model* model = net->model;
  if (data.bytes != model->data_bytes) {
    return fail(net, FG_WRONG_DATA, "%s.bin has %lu bytes, not %lu", model->name,
                (unsigned long)model->data_bytes, (unsigned long)data.bytes);
  }
  const uintptr_t address = (uintptr_t)data.data;
  if (address % 4 || address < 2 * FG_RISCV_REGION_MEMORY || address >= FG_RISCV_REGION_REGISTERS) {
    return fail(net, FG_BAD_ARGUMENT, "%s.bin must lie in DDR, at a multiple of 4", model->name);
  }
  uint32_t sum = 0, sum_of_sums = 0;
#pragma GCC unroll 8
  for (size_t i = 0; i < data.bytes / 4; ++i) sum_of_sums += sum += ((const word*)data.data)[i];
  if (sum == model->checksum[0] && sum_of_sums == model->checksum[1]) return 0;
  return fail(net, FG_WRONG_DATA, "%s.bin is damaged, or not from the same export as %s.c",
              model->name, model->name);
}

// XTS alone would turn a wrong key into noise, with no error.
static int check_key(fg_network* net) {
  const fg_network_model* model = net->model;
  if (!has_key(net)) return 0;
  const int error = crypt(net, true, net->data + model->key_check, 1, sizeof kMagic,
                          (const uint64_t[]){0, model->key_check_sector});
  if (error || !memcmp(FG_SCRATCHPAD, kMagic, sizeof kMagic)) return error;
  return fail(net, FG_WRONG_KEY, "%s was exported under another key", model->name);
}

// Sets one word of each of the table's fields to what it has in the data, plus `base`.
static void patch(const fg_network* net, fg_network_table table, unsigned at, uint32_t base) {
  const word *fields = entries(net, table), *exported = entries(net, net->model->commands);
  word* list = (word*)net->list.commands;
  for (uint32_t i = 0; i < table.count; ++i) list[fields[i] + at] = exported[fields[i] + at] + base;
}

static int prepare(fg_network* net, fg_buffer data) {
  const fg_network_model* model = net->model;
  if (has_key(net) && !net->nonce) {
    return fail(net, FG_BAD_ARGUMENT, "%s has a key, and so needs a nonce", model->name);
  }
  int error = check_overlay(net);
  if (!error) error = check_data(net, data);
  if (error) return error;
  const uint32_t commands = model->commands.count;
  char* room = fg_shared(model->room_bytes + (commands + 1) * kCommandBytes);
  if (!room) {
    return fail(net, FG_NO_ROOM, "%s needs %lu of shared_bytes", model->name,
                (unsigned long)model->room_bytes + (commands + 1) * kCommandBytes);
  }
  net->room = room;
  net->list = (fg_list){.commands = (void*)(room + model->room_bytes), commands, commands};
  net->transfer = (fg_list){.commands = net->list.commands + commands, .capacity = 1};
  memcpy(net->list.commands, entries(net, model->commands), commands * kCommandBytes);
  patch(net, model->in_data, 0, (uintptr_t)net->data);
  patch(net, model->in_room, 0, (uintptr_t)room);
  patch(net, model->tweaks, 2, (uint32_t)net->nonce);
  patch(net, model->tweaks, 3, (uint32_t)(net->nonce >> 32));
  return check_key(net);
}

int fg_network_open(fg_network* net, const fg_network_model* model, fg_buffer data,
                    uint64_t nonce) {
  *net = (fg_network){.model = model, .data = data.data, .nonce = nonce};
  const int error = prepare(net, data);
  if (error) net->model = NULL;
  return error;
}

static int32_t integer_at(const Conversion* job, int32_t index) {
  if (job->array->type == FG_INT8) return ((const int8_t*)job->from)[index];
  return ((const uint8_t*)job->from)[index];
}

// Of floats that are not negative, the larger has the larger bits, and NaN has the largest.
static uint32_t magnitude(float x) {
  uint32_t bits;
  memcpy(&bits, &x, sizeof bits);
  return bits & INT32_MAX;
}

// 2^54 over a step's mantissa.
static uint32_t reciprocal_of(float step) {
  return (uint32_t)((1ULL << 54) / ((magnitude(step) & 0x7fffff) | 0x800000));
}

// lrintf(x / step). Soft floats are slow, so they decide only what an estimate leaves in doubt.
static int32_t rounded_quotient(float x, float step, uint32_t reciprocal) {
  enum { kFraction = 12, kHalf = 1 << (kFraction - 1), kDoubt = 16, kBeyondAnyTensor = 1 << 20 };
  const int32_t exponent = (int32_t)(magnitude(x) >> 23);
  const int32_t excess = exponent - (int32_t)(magnitude(step) >> 23);
  if (excess < -2) return 0;
  if (excess < 16 && exponent) {
    const uint32_t ratio = (uint64_t)(magnitude(x) << 8 | 1U << 31) * reciprocal >> 32;
    const uint32_t raised = (ratio >> (30 - kFraction - excess)) + kHalf;
    const int32_t rounded = (int32_t)(raised >> kFraction);
    if ((raised + kDoubt) % (2 * kHalf) >= 2 * kDoubt) return signbit(x) ? -rounded : rounded;
  }
  if (excess > 20) return signbit(x) ? -kBeyondAnyTensor : kBeyondAnyTensor;
  return (int32_t)lrintf(x / step);
}

// The operations of the host's `Counting.counts`, in their order, so that the bits are the same.
static float scaled(const fg_network_array* array, const Run* run, float x) {
  if (array->scaled) {
    x *= run->gain;
    x += run->bias;
  }
  return !array->bounded ? x : x < array->low ? array->low : x > array->high ? array->high : x;
}

static void quantise(size_t first, size_t end, void* argument) {
  Conversion* job = argument;
  const fg_network_array* array = job->array;
  const int32_t low = job->bits == 8 ? 0 : INT16_MIN, high = job->bits == 8 ? 255 : INT16_MAX;
  const uint32_t largest = magnitude(array->largest);
  uint32_t clipped = 0, too_large = 0;
  for (size_t i = first; i < end; ++i) {
    Run run = job->runs[i];
    const int32_t zero = array->direct ? array->offset : (int32_t)run.zero;
    const uint32_t reciprocal = array->direct ? 0 : reciprocal_of(run.step);
    for (; run.count; --run.count, run.index += run.index_step, run.offset += run.offset_step) {
      int32_t count = zero;
      if (array->direct) {
        count += integer_at(job, run.index);
      } else {
        const float x = array->type == FG_FLOAT32 ? ((const float*)job->from)[run.index]
                                                  : (float)integer_at(job, run.index);
        too_large |= magnitude(x) > largest;
        count += rounded_quotient(scaled(array, &run, x), run.step, reciprocal);
        clipped += count < low || count > high;
        count = count < low ? low : count > high ? high : count;
      }
      void* place = (char*)job->to + run.offset;
      if (job->bits == 8) {
        *(uint8_t*)place = (uint8_t)count;
      } else {
        *(int16_t*)place = (int16_t)count;
      }
    }
  }
  job->clipped[fg_core()] += clipped;
  job->too_large[fg_core()] |= too_large;
}

static void dequantise(size_t first, size_t end, void* argument) {
  const Conversion* job = argument;
  for (size_t i = first; i < end; ++i) {
    Run run = job->runs[i];
    for (; run.count; --run.count, run.index += run.index_step, run.offset += run.offset_step) {
      const void* place = (const char*)job->from + run.offset;
      const int32_t count = job->bits == 8 ? *(const uint8_t*)place : *(const int16_t*)place;
      ((float*)job->to)[run.index] = ((float)count - run.zero) * run.step;
    }
  }
}

static int wipe(fg_network* net, uint32_t bytes) {
  if (!has_key(net)) return 0;
  return run_command(net, FG_SCRATCHPAD_WIPE(.rows = (bytes + kRowBytes - 1) / kRowBytes));
}

static int put_input(fg_network* net, const fg_network_array* array, const void* values) {
  const Piece* pieces = entries(net, array->pieces);
  Conversion job = {.array = array, .from = values, .bits = net->model->bits};
  for (const Piece* piece = pieces; piece < pieces + array->pieces.count; ++piece) {
    const uint32_t bytes = piece->sectors * piece->sector_bytes;
    job.runs = entries(net, piece->runs);
    job.to = plaintext(net, piece);
    int error = wipe(net, bytes);  // spare channels are zero
    if (error) return error;
    fg_parallel_for(piece->runs.count, quantise, &job);
    error = crypt_piece(net, false, piece);
    if (error) return error;
  }
  uint32_t clipped = 0;
  for (unsigned core = 0; core < FG_MOST_CORES; ++core) {
    clipped += job.clipped[core];
    if (job.too_large[core] || clipped > array->allowed) {
      return fail(net, FG_CLIPPED, "values are not finite, or beyond calibration, in input '%s'",
                  array->name);
    }
  }
  return 0;
}

static int check_tallies(fg_network* net) {
  const fg_network_model* model = net->model;
  if (!model->tallies.count) return 0;
  const Piece* piece = entries(net, model->tally_piece);
  const int error = crypt_piece(net, true, piece);
  if (error) return error;
  const Tally* tallies = entries(net, model->tallies);
  const uint64_t* counts = (const uint64_t*)plaintext(net, piece);
  uint64_t clipped = 0;
  for (uint32_t i = 0; i < model->tallies.count; ++i) {
    if (i && tallies[i].layer_name != tallies[i - 1].layer_name) clipped = 0;
    clipped += counts[tallies[i].index];
    if (clipped > tallies[i].allowed) {
      return fail(net, FG_CLIPPED, "values beyond calibration were clipped in layer '%s'",
                  net->data + tallies[i].layer_name);
    }
  }
  return 0;
}

static void softmax(float* values, uint32_t count) {
  float largest = values[0], sum = 0;
  for (uint32_t i = 1; i < count; ++i) largest = fmaxf(largest, values[i]);
  for (uint32_t i = 0; i < count; ++i) sum += values[i] = expf(values[i] - largest);
  for (uint32_t i = 0; i < count; ++i) values[i] /= sum;
}

static int get_output(fg_network* net, const fg_network_array* array, float* values) {
  const Piece* pieces = entries(net, array->pieces);
  Conversion job = {.array = array, .to = values, .bits = net->model->bits};
  if (array->padded) memset(values, 0, array->values * sizeof *values);
  for (const Piece* piece = pieces; piece < pieces + array->pieces.count; ++piece) {
    const int error = crypt_piece(net, true, piece);
    if (error) return error;
    job.runs = entries(net, piece->runs);
    job.from = plaintext(net, piece);
    fg_parallel_for(piece->runs.count, dequantise, &job);
  }
  for (uint32_t at = 0; array->softmax && at < array->values; at += array->softmax) {
    softmax(values + at, array->softmax);
  }
  return 0;
}

static int infer(fg_network* net, const void* const inputs[], void* const outputs[]) {
  const fg_network_model* model = net->model;
  int error = check_key(net);  // the slots may have changed since
  patch(net, model->tweaks, 1, net->first_region);
  for (unsigned i = 0; !error && i < model->input_count; ++i) {
    error = put_input(net, &model->inputs[i], inputs[i]);
  }
  if (!error) error = run_list(net, &net->list);
  if (!error) error = check_tallies(net);
  for (unsigned i = 0; !error && i < model->output_count; ++i) {
    error = get_output(net, &model->outputs[i], outputs[i]);
  }
  return error;
}

int fg_network_run(fg_network* net, const void* const inputs[], void* const outputs[]) {
  const fg_network_model* model = net->model;
  if (!model) return fail(net, FG_BAD_ARGUMENT, "the network is not open");
  if (has_key(net) && net->first_region > UINT32_MAX - 2 * model->regions) {
    return fail(net, FG_NO_ROOM, "%s has used up its tweaks: open it with a new nonce",
                model->name);
  }
  net->error[0] = '\0';
  const int error = infer(net, inputs, outputs);
  net->first_region += model->regions;
  const int wiped = wipe(net, model->staged_bytes);
  return error ? error : wiped;
}
