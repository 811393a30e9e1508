// XTS and CTR by FG_DMA: the coprocessor makes each mask or counter from the first, the seed.
//
// It keeps nothing between turns, and gives no mask back. The core works out the next turn's seed
// while this one runs.
#include <string.h>

#include "aes_private.h"

// Times alpha to that power. Up to 24 bits that leave at the top come back within one word.
static void skip_masks(Block* mask, size_t blocks) {
  word a = mask->at[0], b = mask->at[1], c = mask->at[2], d = mask->at[3];
  for (size_t up; blocks != 0; blocks -= up) {
    up = smaller(blocks, 24);
    const word down = 32 - up, top = d >> down;
    d = d << up | c >> down, c = c << up | b >> down, b = b << up | a >> down;
    a = a << up ^ top << 7 ^ top << 2 ^ top << 1 ^ top;
  }
  *mask = (Block){{a, b, c, d}};
}

static void skip(unsigned job, Block* seed, size_t blocks) {
  if (job != FG_RISCV_JOB_COUNT) return skip_masks(seed, blocks);
  seed->at[3] = __builtin_bswap32(__builtin_bswap32(seed->at[3]) + blocks);
}

static void get_blocks(word* out, size_t bytes) {
  for (const word* const end = out + bytes / 4; out != end; out += 4) {
    const word a = ASK(FG_DMA, FUNCTION(GET, 0)), b = ASK(FG_DMA, FUNCTION(GET, 0));
    const word c = ASK(FG_DMA, FUNCTION(GET, 0)), d = ASK(FG_DMA, FUNCTION(GET, 0));
    out[0] = a, out[1] = b, out[2] = c, out[3] = d;
  }
}

#define FETCH_IF(named) \
  if (job == (named)) CUSTOM(FUNCTION(FETCH_SEEDED, named), in, bytes)

static void run_turn(const fg_aes* ctx, unsigned job, Block* seed, const void* in, void* out,
                     size_t bytes) {
  const bool stores = bytes > SHORT_BYTES;
  const uint32_t status = fg_mask();
  fg_aes_take_turn(ctx);
  CUSTOM(FUNCTION(SEED, 0), seed->at[0], seed->at[1]);
  CUSTOM(FUNCTION(SEED, 0), seed->at[2], seed->at[3]);
  FETCH_IF(FG_RISCV_JOB_ENCRYPT);
  FETCH_IF(FG_RISCV_JOB_DECRYPT);
  FETCH_IF(FG_RISCV_JOB_COUNT);
  if (stores) CUSTOM(FUNCTION(STORE, 0), out, 0);
  skip(job, seed, bytes / kBlockBytes);
  if (stores) {
    await_stores();
  } else {
    get_blocks(out, bytes);
  }
  TELL(FG_DMA, FUNCTION(BEGIN, 0));  // zeroes the masks
  fg_unmask(status);
}

void fg_aes_from_seed(const fg_aes* ctx, unsigned job, Block* seed, const char* in, char* out,
                      size_t bytes) {
  word buffer[SHORT_BYTES / 4];
  const bool copies_in = out_of_reach(FG_DMA, in), copies_out = out_of_reach(FG_CFU, out);
  const size_t most = copies_in || out_of_reach(FG_DMA, out) ? SHORT_BYTES : LONG_BYTES;
  for (size_t piece; bytes != 0; bytes -= piece, in += piece, out += piece) {
    piece = smaller(bytes, most);
    if (copies_in) memcpy(buffer, in, piece);
    run_turn(ctx, job, seed, copies_in ? (char*)buffer : in, copies_out ? (char*)buffer : out,
             piece);
    if (copies_out) memcpy(out, buffer, piece);
  }
}
