// From bands to alarms: each band's energy in each window, a linear SVM, and three in a row.
#include <math.h>
#include <string.h>

#include "seizures.h"

enum { kLogBits = 20, kVarianceBits = 26 };  // of their fractions

// An energy is log2(1 + variance), at the usual gain. Within a part that takes only integers:
// it is log2(variance + `one`) + `offset`, at the part's gain.
typedef struct {
  int32_t halves;
  bool starts_part;
  uint64_t one;
  int32_t offset;
  int64_t sums[FG_MOST_CORES][kMostHalves];
} Margins;

static Feature* features(void) { return on_chip(job.features_at); }

// Of x ≥ 1, a bit for each squaring. In soft floats, log2f would cost more than all the rest.
static int32_t logarithm(uint64_t x) {
  const int zeros = __builtin_clzll(x);
  uint32_t result = 63 - zeros, mantissa = (uint32_t)(x << zeros >> 32);
#pragma GCC unroll 4
  for (int i = 0; i < kLogBits; ++i) {
    mantissa = (uint32_t)((uint64_t)mantissa * mantissa >> 32);
    const uint32_t doubled = mantissa >> 31;
    result = result << 1 | doubled;
    mantissa <<= doubled ^ 1;
  }
  return (int32_t)result;
}

// The variance of 2^`bits` values, times their number squared.
static uint64_t scatter(Moments of, int32_t bits) {
  return (of.squares << bits) - (int64_t)of.sum * of.sum;
}

// How far a component's mean has moved since the part before, in counts at the usual gain.
static float drift(int32_t component) {
  const Channel* channels = on_chip(job.channels_at);
  const float* basis = (const float*)on_chip(job.basis_at) + component * job.channels;
  float moved = 0;
  for (int32_t c = 0; c < job.channels; ++c) {
    moved += basis[c] * (float)(this_part()->mean[c] - channels[c].earlier_mean);
  }
  return moved * (float)job.gain;
}

// Of a window whose halves lie in two parts, each with its own gain and mean.
__attribute__((noinline)) static int32_t energy_at_seam(Moments earlier, Moments later,
                                                        int32_t bits, float moved) {
  const float before = ldexpf((float)job.gain / (float)job.earlier_gain, -bits);
  const float after = ldexpf((float)job.gain / (float)this_part()->gain, -bits);
  const float change = (float)later.sum * after + moved - (float)earlier.sum * before;
  const float both =
      (float)scatter(earlier, bits) * before * before + (float)scatter(later, bits) * after * after;
  return (int32_t)ldexpf(log2f(1 + both / 2 + change * change / 4), kLogBits);
}

static void weigh_feature(int32_t number, const Margins* margins, int64_t* sums) {
  const int32_t band = number / job.components, component = number % job.components;
  const bool is_high = band < job.levels;
  const int32_t level = is_high ? band + 1 : job.levels, bits = job.levels - level + 2;
  const uint32_t word = band_at(level, is_high) + component / kLanes * job.band_pitch;
  const int16_t* value = (const int16_t*)on_chip(word * kWordBytes) + component % kLanes;

  const int32_t weight = features()[number].weight;
  Moments earlier = features()[number].latest;
  for (int32_t half = 0; half < margins->halves; ++half) {
    Moments later = {0, 0};
#pragma GCC unroll 4
    for (int32_t i = 0; i < 1 << bits; ++i, value += kLanes) {
      later.sum += *value;
      later.squares += (uint32_t)(*value * *value);
    }
    int32_t energy;
    if (half == 0 && margins->starts_part) {
      energy = energy_at_seam(earlier, later, bits, is_high ? 0 : drift(component));
    } else {
      const Moments window = {earlier.squares + later.squares, earlier.sum + later.sum};
      const uint64_t variance = scatter(window, bits + 1) << (kVarianceBits - 2 * (bits + 1));
      energy = logarithm(variance + margins->one) + margins->offset;
    }
    sums[half] += (int64_t)weight * energy;
    earlier = later;
  }
  features()[number].latest = earlier;
}

// Cores take the features in turn, as the high bands have the most values.
static void weigh_features(void* argument) {
  Margins* margins = argument;
  int64_t sums[kMostHalves];
  memset(sums, 0, margins->halves * sizeof *sums);
  const int32_t count = (job.levels + 1) * job.components;
  for (int32_t number = (int32_t)fg_core(); number < count; number += (int32_t)fg_cores()) {
    weigh_feature(number, margins, sums);
  }
  memcpy(margins->sums[fg_core()], sums, margins->halves * sizeof *sums);
}

static Verdict verdict_on(int64_t margin) {
  const bool is_window = job.halves++ != 0;
  job.positives = is_window && margin > 0 ? job.positives + 1 : 0;
  if (job.positives < job.in_a_row) return (Verdict){.margin = margin};
  if (!job.alarms || job.halves - job.last_alarmed > job.same_alarm) ++job.alarms;
  job.last_alarmed = job.halves;
  return (Verdict){.margin = margin, .alarm = job.alarms};
}

// Gives a verdict on the window that ends with each whole half of the tile.
void judge(Span part, Span tile) {
  static Margins margins;
  margins.halves = (tile.end - tile.first) / half_window();
  if (!margins.halves) return;
  margins.starts_part = tile.first == part.first;
  if (margins.starts_part) {
    const float lowered = (float)this_part()->gain / (float)job.gain;
    const float one = ldexpf(lowered * lowered, kVarianceBits);
    margins.one = (uint32_t)ceilf(one);
    margins.offset = -(int32_t)ldexpf(log2f(one), kLogBits);
  }
  fg_parallel(weigh_features, &margins);
  if (margins.starts_part) {
    Channel* channels = on_chip(job.channels_at);
    for (int32_t c = 0; c < job.channels; ++c) channels[c].earlier_mean = this_part()->mean[c];
    job.earlier_gain = this_part()->gain;
  }

  Verdict* verdicts = on_chip(job.verdicts_at);
  for (int32_t half = 0; half < margins.halves; ++half) {
    int64_t margin = job.bias;
    for (unsigned core = 0; core < fg_cores(); ++core) margin += margins.sums[core][half];
    verdicts[half] = verdict_on(margin);
  }
  encrypt(kVerdicts, tile.first / half_window(), margins.halves, sizeof(Verdict), job.verdicts_at);
  count_cycles(kJudging);
}
