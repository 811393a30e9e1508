#include <string.h>

#include "seizures.h"

enum { kWeightsAt = 1 << 20 };

Job job;

void count_cycles(Step ended) {
  static uint32_t since;
  const uint32_t now = fg_cycles();
  job.cycles[ended] += now - since;
  since = now;
}

static void filter_tile(Span part, Span tile) {
  // The engine works in whole halves. What it makes of the samples past the end is never used.
  const int32_t samples = (tile.end - tile.first + half_window() - 1) & -half_window();
  scale_tile(samples);
  const fg_event projected = project(samples);
  if (tile.first >= part.first) store_records(part, tile, projected);
  split_into_bands(samples);
  fg_wait_all();
  count_cycles(kFiltering);
}

// The window before a part starts its filters, so that they see no seam.
static void detect_in(Span part) {  // NOLINT(misc-no-recursion): at most 12 deep
  const int32_t middle = choose_scale(part);
  if (middle != part.first) {
    detect_in((Span){part.first, middle});
    detect_in((Span){middle, part.end});
    return;
  }
  this_part()->samples = part.end - part.first;
  encrypt(kParts, job.parts++, 1, job.verdicts_at - job.part_at, job.part_at);
  for (Span tile = {.end = part.first - 2 * half_window()}; tile.end < part.end;) {
    tile = load_tile((Span){tile.end, tile.end < part.first ? part.first : part.end});
    filter_tile(part, tile);
    if (tile.first >= part.first) judge(part, tile);
  }
  end_records(part);
  fg_wait_all();
}

int main(void) {
  const uint32_t job_bytes = fg_argument(kJob).bytes;
  decrypt(kJob, 0, 1, job_bytes, 0);
  decrypt(kFilters, 0, 1, fg_argument(kFilters).bytes, kWeightsAt);
  fg_wait_all();
  memcpy(&job, on_chip(0), sizeof job);
  count_cycles(kDecrypting);

  if (!job.lead) {
    job.earlier_gain = job.gain;
    find_levels();
  }
  for (int32_t first = 0; first < job.samples; first += job.chunk) {
    detect_in((Span){first, job.samples - first < job.chunk ? job.samples : first + job.chunk});
  }

  memcpy(on_chip(0), &job, sizeof job);
  encrypt(kJobAfter, 0, 1, job_bytes, 0);
  fg_wait_all();
  return 0;
}
