// Seizure detection on the cluster, from samples to alarms and encrypted records.
//
// Everything in DDR is under XTS, with the key's halves in slots 0 and 1. The samples go through
// the scratchpad in tiles. A *half* is half a window, and a *part* is a stretch of the recording
// with one mean and one gain. fulgurite/applications/seizures/job.py has these structs too.
#pragma once

#include <fulgurite/cluster.h>
#include <stdbool.h>
#include <stdint.h>

// The program's arguments. Each but the first has its own tweaks: the nonce, its number, a sector.
typedef enum { kNonce, kJob, kFilters, kSamples, kParts, kVerdicts, kRecords, kJobAfter } Stream;

typedef enum { kDecrypting, kScaling, kFiltering, kJudging, kSteps } Step;

enum { kMostHalves = 32, kLanes = 4, kWordBytes = 8 };

// Where some filters lie in the weight RAM.
typedef struct {
  uint32_t taps, scales, block_rows, pixels;
} Filters;

// At the start of the scratchpad. One run hands it to the next, with the arrays up to `part_at`.
typedef struct {
  double gain;           // counts for each step of a sample, where they fit
  double earlier_gain;   // of the part before
  int64_t bias;          // of the SVM
  uint64_t next_record;  // the upper half of its first tweak
  uint64_t cycles[kSteps];

  int32_t samples;  // that this run judges
  int32_t lead;     // samples before those: a window, or none at the recording's start
  int32_t channels, components, levels, chunk, tile;
  int32_t run;                    // samples in a record's sector
  int32_t longest, artefact;      // as in filters.py
  uint32_t in_a_row, same_alarm;  // in windows
  Filters projection, low_pass, high_pass;
  uint32_t channels_at, features_at, basis_at, part_at, verdicts_at, samples_at, counts_at;
  uint32_t bands_at, band_pitch;  // words from one group of components to the next

  uint32_t parts, record_bytes;  // of this run
  uint32_t halves, positives, alarms, last_alarmed;
} Job;

typedef struct {
  int64_t sum;
  int32_t lowest, highest;
  int32_t level;  // stands for the time before the recording
  int32_t earlier_mean;
} Channel;

typedef struct {
  uint64_t squares;
  int32_t sum;
} Moments;

// One band of one component.
typedef struct {
  int32_t weight;
  Moments latest;  // of a half
} Feature;

typedef struct {
  double gain;
  int32_t samples;
  int32_t mean[];
} Part;

typedef struct {
  int64_t margin;
  uint32_t alarm;  // its number, from 1, while one sounds
  uint32_t unused;
} Verdict;

// Samples, counted from the first that this run judges.
typedef struct {
  int32_t first, end;
} Span;

extern Job job;  // a copy in local memory, which is cached

static inline void* on_chip(uint32_t address) { return FG_SCRATCHPAD + address; }
static inline Part* this_part(void) { return on_chip(job.part_at); }
static inline int32_t half_window(void) { return 4 << job.levels; }
static inline int32_t groups_of(int32_t channels) { return (channels + kLanes - 1) / kLanes; }

// main.c
void count_cycles(Step ended);

// transfers.c
void decrypt(Stream stream, uint32_t first_sector, uint32_t sectors, uint32_t bytes, uint32_t to);
void encrypt(Stream stream, uint32_t first_sector, uint32_t sectors, uint32_t bytes, uint32_t from);

// samples.c
Span load_tile(Span rest);
void find_levels(void);
int32_t choose_scale(Span part);
void scale_tile(int32_t samples);

// bands.c
uint32_t band_at(int32_t level, bool high);
fg_event project(int32_t samples);
void store_records(Span part, Span tile, fg_event projected);
void end_records(Span part);
void split_into_bands(int32_t samples);

// verdicts.c
void judge(Span part, Span tile);
