// Where every core but the first starts: it finds its share of the stack.
#include <fulgurite/layouts/cluster.h>

  .section .text.fg_other_start, "ax"
  .globl fg_other_start
fg_other_start:
  la t0, fg_trap
  csrw mtvec, t0
  li t0, FG_CLUSTER_REGION_EVENTS
  lw a0, FG_CLUSTER_CORE(t0)
  lw t0, fg_stack_share
  mul t0, t0, a0
  la sp, fg_stack_top
  sub sp, sp, t0
  tail fg_other_main
