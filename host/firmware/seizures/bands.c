// The engines' share of a tile: its principal components, their records, and the wavelet bands.
//
// Each group of components has one line of the scratchpad for all its bands. Before each low band
// lies the end of the tile before, which the next level's filters reach back into.
#include <fulgurite/layouts/aes.h>
#include <fulgurite/layouts/conv.h>
#include <fulgurite/layouts/dma.h>

#include "seizures.h"

enum { kTaps = 8, kHistory = kTaps - 2, kHistoryBytes = kHistory * kWordBytes, kSixteenBits = 2 };

// In words. The low band of level 0 is the components.
uint32_t band_at(int32_t level, bool high) {
  const int32_t earlier = level ? 3 * job.tile - (4 * job.tile >> level) : 0;
  return job.bands_at / kWordBytes + kTaps * (level + 1) + earlier + (high ? job.tile >> level : 0);
}

static uint32_t pixels(const Filters* filters, uint32_t width) {
  return filters->pixels < width ? filters->pixels : width;
}

fg_event project(int32_t samples) {
  const Filters* filters = &job.projection;
  return fg_queue(
      FG_CONV_CONVOLVE(.stride = 1, .pixels = pixels(filters, samples), .window_height = 1,
                       .window_width = 1, .source = job.counts_at / kWordBytes,
                       .source_group_pitch = job.tile, .source_height = 1, .source_width = samples,
                       .destination = band_at(0, false), .destination_group_pitch = job.band_pitch,
                       .height = 1, .width = samples, .groups = groups_of(job.channels),
                       .taps = filters->taps, .scales = filters->scales,
                       .block_rows = filters->block_rows,
                       .output_groups = groups_of(job.components), .precision = kSixteenBits));
}

static fg_event halve(const Filters* filters, int32_t level, bool high, int32_t outputs) {
  return fg_queue(
      FG_CONV_CONVOLVE(.stride = 1, .column_stride = 2, .pixels = pixels(filters, outputs),
                       .window_height = 1, .window_width = kTaps,
                       .source = band_at(level - 1, false) - kHistory,
                       .source_group_pitch = job.band_pitch, .source_height = 1,
                       .source_width = kHistory + 2 * outputs, .destination = band_at(level, high),
                       .destination_group_pitch = job.band_pitch, .height = 1, .width = outputs,
                       .groups = 1, .depthwise = 1, .taps = filters->taps,
                       .scales = filters->scales, .block_rows = filters->block_rows,
                       .output_groups = groups_of(job.components), .precision = kSixteenBits));
}

void split_into_bands(int32_t samples) {
  fg_event last = 0;
  for (int32_t level = 1; level <= job.levels; ++level) {
    halve(&job.low_pass, level, false, samples >> level);
    last = halve(&job.high_pass, level, true, samples >> level);
  }
  const uint32_t pitch = job.band_pitch * kWordBytes;
  for (int32_t level = 0; level < job.levels; ++level) {
    const uint32_t history = (band_at(level, false) - kHistory) * kWordBytes;
    fg_queue(FG_DMA_COPY(.source = history + (samples >> level) * kWordBytes, .source_local = 1,
                         .destination = history, .destination_local = 1, .row_bytes = kHistoryBytes,
                         .rows = groups_of(job.components), .source_stride = pitch,
                         .destination_stride = pitch),
             last);
  }
}

// A part makes one record of whole sectors, and one of the samples that are left.
typedef struct {
  Span span;
  int32_t run;  // samples in a sector, which is whole AES blocks
  uint32_t runs, offset;
  uint64_t tweak;
} Record;

static Record whole_record(Span part) {
  const int32_t runs = (part.end - part.first) / job.run;
  const Span span = {part.first, part.first + runs * job.run};
  return (Record){span, job.run, runs, job.record_bytes, job.next_record};
}

static uint32_t end_of(Record record) {
  return record.offset + groups_of(job.components) * record.runs * record.run * kWordBytes;
}

static Record last_record(Span part) {
  const Record whole = whole_record(part);
  const int32_t left = part.end - whole.span.end;
  return (Record){
      {whole.span.end, part.end}, left + left % 2, left != 0, end_of(whole), whole.tweak + 1};
}

static void store(Record record, Span tile, fg_event projected) {
  const int32_t first = tile.first > record.span.first ? tile.first : record.span.first;
  const int32_t end = tile.end < record.span.end ? tile.end : record.span.end;
  if (!record.run || first >= end) return;
  const uint32_t bytes = record.run * kWordBytes, records = (uintptr_t)fg_argument(kRecords).data;
  for (int32_t group = 0; group < groups_of(job.components); ++group) {
    const uint32_t sector = group * record.runs + (first - record.span.first) / record.run;
    const uint32_t source =
        (band_at(0, false) + group * job.band_pitch + first - tile.first) * kWordBytes;
    fg_queue(FG_AES_XTS(.key_slot = 0, .tweak_slot = 1, .source = source, .source_local = 1,
                        .destination = records + record.offset + sector * bytes,
                        .rows = (end - first + record.run - 1) / record.run, .row_bytes = bytes,
                        .source_stride = bytes, .destination_stride = bytes,
                        .tweak = {sector, record.tweak}),
             projected);
  }
}

void store_records(Span part, Span tile, fg_event projected) {
  store(whole_record(part), tile, projected);
  store(last_record(part), tile, projected);
}

void end_records(Span part) {
  job.record_bytes = end_of(last_record(part));
  job.next_record += 2;
}
