// From 31-bit samples, [time][channel], to 16-bit counts, [group][time][lane].
#include <math.h>

#include "seizures.h"

enum { kExactBits = 24 };  // of a deviation, so that a half's sum of squares fits 64

// A count is (sample − mean) · factor / 2^(32 + shift), rounded.
typedef struct {
  int32_t samples, factor, shift;
} Scaling;

// Of the deviations from the mean, less `dropped` bits. Both sizes are squared lengths.
typedef struct {
  int32_t samples, dropped;
  int64_t peak[FG_MOST_CORES], quietest[FG_MOST_CORES];
} Extremes;

static Scaling scaling;

static Channel* channel(size_t number) { return (Channel*)on_chip(job.channels_at) + number; }
static int32_t* tile_samples(void) { return on_chip(job.samples_at); }

static void repeat_levels(size_t first, size_t end, void* samples) {
  const int32_t count = *(const int32_t*)samples, step = job.channels;
  for (size_t c = first; c < end; ++c) {
    const int32_t level = channel(c)->level;
    for (int32_t i = 0; i < count; ++i) tile_samples()[c + i * step] = level;
  }
}

// As much of `rest` as a tile holds. It starts at a half.
Span load_tile(Span rest) {
  const Span tile = {rest.first,
                     rest.end - rest.first < job.tile ? rest.end : rest.first + job.tile};
  const int32_t half = half_window(), half_bytes = half * job.channels * (int32_t)sizeof(int32_t);
  const int32_t first = tile.first < -job.lead ? (tile.end < 0 ? tile.end : 0) : tile.first;
  int32_t missing = first - tile.first;
  if (first < tile.end) {
    decrypt(kSamples, (first + job.lead) / half, (tile.end - first + half - 1) / half, half_bytes,
            job.samples_at + missing / half * half_bytes);
  }
  if (missing) fg_parallel_for(job.channels, repeat_levels, &missing);
  fg_wait_all();
  count_cycles(kDecrypting);
  return tile;
}

static void survey_channels(size_t first, size_t end, void* samples) {
  const int32_t count = *(const int32_t*)samples, step = job.channels;
  for (size_t c = first; c < end; ++c) {
    int64_t sum = channel(c)->sum;
    int32_t lowest = channel(c)->lowest, highest = channel(c)->highest;
    const int32_t* sample = tile_samples() + c;
#pragma GCC unroll 8
    for (int32_t i = 0; i < count; ++i, sample += step) {
      sum += *sample;
      // One branch, seldom taken, for both ends.
      if (__builtin_expect((uint32_t)*sample - lowest > (uint32_t)highest - lowest, 0)) {
        lowest = *sample < lowest ? *sample : lowest;
        highest = *sample > highest ? *sample : highest;
      }
    }
    channel(c)->sum = sum;
    channel(c)->lowest = lowest;
    channel(c)->highest = highest;
  }
}

// Gives the part the means of `span`. No sample of it lies further from them than the result.
static double survey(Span span) {
  for (Span tile = {.end = span.first}; tile.end < span.end;) {
    tile = load_tile((Span){tile.end, span.end});
    for (int32_t c = 0; tile.first == span.first && c < job.channels; ++c) {
      channel(c)->sum = 0;
      channel(c)->lowest = channel(c)->highest = tile_samples()[c];
    }
    fg_parallel_for(job.channels, survey_channels, &(int32_t){tile.end - tile.first});
    count_cycles(kScaling);
  }
  double squares = 0;
  for (int32_t c = 0; c < job.channels; ++c) {
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a span here has a window at least
    const int32_t mean = (int32_t)(channel(c)->sum / (span.end - span.first));
    const int32_t below = mean - channel(c)->lowest, above = channel(c)->highest - mean;
    const int64_t furthest = below > above ? below : above;
    this_part()->mean[c] = mean;
    squares += (double)(furthest * furthest);
  }
  return sqrt(squares);
}

void find_levels(void) {
  survey((Span){0, 2 * half_window()});
  for (int32_t c = 0; c < job.channels; ++c) channel(c)->level = this_part()->mean[c];
}

static void examine_halves(size_t first, size_t end, void* argument) {
  Extremes* found = argument;
  const int32_t half = half_window(), channels = job.channels, dropped = found->dropped;
  const int32_t* mean = this_part()->mean;
  int64_t peak = found->peak[fg_core()], quietest = found->quietest[fg_core()];
  for (int32_t start = (int32_t)first * half; start < (int32_t)end * half; start += half) {
    const int32_t* samples = tile_samples() + start * channels;
    const int32_t count = found->samples - start < half ? found->samples - start : half;
    int64_t scatter = 0;
    for (int32_t i = 0; i < count; ++i) {
      int64_t length = 0;
      for (int32_t c = 0; c < channels; ++c) {
        const int64_t deviation = (samples[i * channels + c] - mean[c]) >> dropped;
        length += deviation * deviation;
      }
      scatter += length;
      if (length > peak) peak = length;
    }
    if (count < half) break;
    for (int32_t c = 0; c < channels; ++c) {
      const int32_t centre = mean[c];
      int64_t sum = 0;
      for (int32_t i = 0; i < half; ++i) sum += (samples[i * channels + c] - centre) >> dropped;
      scatter -= sum / half * sum;
    }
    if (scatter / half < quietest) quietest = scatter / half;
  }
  found->peak[fg_core()] = peak;
  found->quietest[fg_core()] = quietest;
}

// The longest deviation of a sample, and whether it dwarfs the amplitude of the quietest half.
static double examine(Span span, double bound, bool* has_artefact) {
  int bits = 0;
  frexp(bound, &bits);
  Extremes found = {.dropped = bits > kExactBits ? bits - kExactBits : 0};
  for (int core = 0; core < FG_MOST_CORES; ++core) found.quietest[core] = INT64_MAX;
  for (Span tile = {.end = span.first}; tile.end < span.end;) {
    tile = load_tile((Span){tile.end, span.end});
    found.samples = tile.end - tile.first;
    fg_parallel_for((found.samples + half_window() - 1) / half_window(), examine_halves, &found);
    count_cycles(kScaling);
  }
  int64_t peak = 0, quietest = INT64_MAX;
  for (int core = 0; core < FG_MOST_CORES; ++core) {
    if (found.peak[core] > peak) peak = found.peak[core];
    if (found.quietest[core] < quietest) quietest = found.quietest[core];
  }
  *has_artefact = peak > quietest * job.artefact * job.artefact;
  return ldexp(sqrt((double)peak), found.dropped);
}

// Gives the part a mean, and a gain at which nothing clips. If that gain would blur a quiet
// stretch, the result is where to halve the part; otherwise it is the part's start.
int32_t choose_scale(Span part) {
  const int32_t half = half_window();
  const Span led = {part.first - 2 * half, part.end};
  double gain = job.gain, peak = survey(led);
  bool has_artefact = false;
  if (peak * gain > job.longest) peak = examine(led, peak, &has_artefact);
  if (peak * gain > job.longest) {
    const int32_t earlier = (part.end - part.first) / half / 2 * half;
    if (earlier && has_artefact) return part.first + earlier;
    gain = job.longest / peak;
  }
  int exponent = 0;
  scaling.factor = (int32_t)ldexp(frexp(gain, &exponent), 31);
  scaling.shift = -exponent - 1;
  this_part()->gain = gain;
  count_cycles(kScaling);
  return part.first;
}

static void scale_channels(size_t first, size_t end, void* argument) {
  const Scaling by = *(const Scaling*)argument;
  const int32_t step = job.channels, rounding = 1 << (by.shift - 1);
  for (size_t c = first; c < end; ++c) {
    const int32_t *sample = tile_samples() + c, mean = this_part()->mean[c];
    int16_t* count = (int16_t*)on_chip(job.counts_at) + c / kLanes * job.tile * kLanes + c % kLanes;
    for (int32_t i = 0; i < by.samples; i += 4, sample += 4 * step, count += 4 * kLanes) {
      // Four at a time, so that none waits for its load or its product.
      const int32_t four[] = {sample[0], sample[step], sample[2 * step], sample[3 * step]};
#pragma GCC unroll 4
      for (int k = 0; k < 4; ++k) {
        const int32_t product = (int32_t)((int64_t)(four[k] - mean) * by.factor >> 32);
        count[k * kLanes] = (int16_t)((product + rounding) >> by.shift);
      }
    }
  }
}

void scale_tile(int32_t samples) {
  scaling.samples = samples;
  fg_parallel_for(job.channels, scale_channels, &scaling);
  count_cycles(kScaling);
}
