// Start-up, and the one trap vector.
#include <fulgurite/layouts/riscv.h>

#define FRAME_BYTES 128  // an fg_frame

// Every register but zero, sp, tp and t0, at its place in a frame.
.macro each_register op
  .irp n, 1,3,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    \op x\n, 4*\n(sp)
  .endr
.endm

  .section .text.start, "ax"
  .globl _start
_start:
  la sp, fg_stack_top
  la tp, __tls_base
  la t0, fg_trap
  csrw mtvec, t0
  tail fg_start

  .globl fg_trap
fg_trap:
  csrw mscratch, t0
  csrr t0, mcause
  bgez t0, exception

  addi sp, sp, -FRAME_BYTES
  each_register sw
  csrr t0, mscratch
  csrr t1, mepc
  sw t0, 4*5(sp)
  sw t1, 0(sp)
  mv a0, sp
  lw t0, fg_timer_handler
  jalr t0
  mv sp, a0
  lw t1, 0(sp)
  lw t0, 4*5(sp)
  csrw mepc, t1
  each_register lw
  addi sp, sp, FRAME_BYTES
  mret

// It needs no stack, which may be what is broken.
exception:
  li t1, FG_RISCV_REGION_REGISTERS
  csrr t2, mepc
  sw t2, FG_RISCV_TRAP_PC(t1)
  csrr t2, mtval
  sw t2, FG_RISCV_TRAP_VALUE(t1)
  sw t0, FG_RISCV_TRAP_CAUSE(t1)
1:
  j 1b
