// Short calls, scheduled by hand: each clock that is not in the cipher's shadow counts.
//
// Every custom instruction of a call but its last is atomic, so no other task comes between them.
// Results come back through registers, which keeps the data cache right.
//
// All of it stands twice, once in each half of the instruction cache: see fg_aes_twin.
//
// a0 ctx, a1 in, a2 out, a3 bytes
#include "aes_private.h"

#define ATOMIC FG_RISCV_FLAG_ATOMIC
#define BLOCK_CODE_BYTES 32  // twice those of its data
#define CACHE_BYTES 4096
#define MAPPED(operation) (FG_RISCV_REGION_COPROCESSOR & 0xfff) + 8 * FG_RISCV_OPERATION_##operation

.macro entry name
  .if named
    .globl \name
\name:
  .endif
.endm

.macro custom operation, argument, flag, result, first=zero, second=zero
  .set function, \operation | \argument << 4 | \flag
  .insn r 0x0b, function & 7, function >> 3, \result, \first, \second
.endm

.macro get_block last_flag
  custom FG_RISCV_OPERATION_GET, 0, ATOMIC, t0
  custom FG_RISCV_OPERATION_GET, 0, ATOMIC, t1
  custom FG_RISCV_OPERATION_GET, 0, ATOMIC, t2
  custom FG_RISCV_OPERATION_GET, 0, \last_flag, t3
.endm

.macro words operation, base, offset, first=t0, second=t1, third=t2, fourth=t3
  \operation \first, \offset(\base)
  \operation \second, \offset+4(\base)
  \operation \third, \offset+8(\base)
  \operation \fourth, \offset+12(\base)
.endm

.macro put_block
  custom FG_RISCV_OPERATION_PUT, 0, ATOMIC, zero, a4, a5
  custom FG_RISCV_OPERATION_PUT, 0, ATOMIC, zero, t5, t6
.endm

// a6 is the end of `out`.
.macro finish
  get_block 0
  sw t0, -16(a6)
  sw t1, -12(a6)
  li a0, 0  // here, where the write buffer is full anyway
  sw t2, -8(a6)
  sw t3, -4(a6)
  ret
.endm

.macro give_up job
  custom FG_RISCV_OPERATION_BEGIN, 0, 0, zero
  li a4, \job
  tail fg_aes_in_pieces
.endm

// The job opens first, so that the checks run while the cipher does. If it fails them it has
// written nothing.
.macro with_addresses name, job
  entry \name
  custom FG_RISCV_OPERATION_FETCH, \job, ATOMIC, t0, a1, a3
  lw t1, TICKET_OFFSET(a0)
  addi t2, a3, -16
  andi t2, t2, ~(SHORT_BYTES - 16)
  andi t3, a2, 3
  or t2, t2, t3
  add t3, a3, a3
  lui t4, %hi(9b + BLOCK_CODE_BYTES)
  sub t4, t4, t3
  add a6, a2, a3
  bnez t2, 1f
  bne t0, t1, 1f
  jr %lo(9b + BLOCK_CODE_BYTES)(t4)
1:
  give_up \job
.endm

// The next block goes in before the last one comes out, so the cipher works while the core does.
.macro with_registers name, job
  entry \name
  custom FG_RISCV_OPERATION_BEGIN, \job, ATOMIC, t0
  lw t1, TICKET_OFFSET(a0)  // before `in` can evict it
  andi t3, a1, 3
  beqz a3, 3f
  bnez t3, 3f
  words lw, a1, 0, a4, a5, t5, t6
  addi t2, a3, -16
  andi t2, t2, ~(SHORT_BYTES - 16)
  put_block
  andi t3, a2, 3
  or t2, t2, t3
  add a6, a2, a3
  addi a7, a6, -16
  bnez t2, 3f
  bne t0, t1, 3f
  beq a2, a7, 2f
1:
  words lw, a1, 16, a4, a5, t5, t6
  addi a1, a1, 16
  addi a2, a2, 16
  put_block
  get_block ATOMIC
  words sw, a2, -16
  bne a2, a7, 1b
2:
  finish
3:
  give_up \job
.endm

.macro put_mapped offset
  words lw, a1, \offset
  sw t0, MAPPED(PUT)(t4)
  sw t1, MAPPED(PUT) + 4(t4)
  sw t2, MAPPED(PUT)(t4)
  sw t3, MAPPED(PUT) + 4(t4)
.endm

.macro get_mapped offset
  .irp result, t0, t1, t2, t3
    lw \result, MAPPED(GET)(t4)
  .endr
  words sw, a2, \offset
.endm

// The bus has no atomic flag, so this masks interrupts. a4 is the job.
.macro on_the_bus
  entry fg_aes_decrypt_mapped
  li a4, FG_RISCV_JOB_DECRYPT
  j 1f
  entry fg_aes_encrypt_mapped
  li a4, FG_RISCV_JOB_ENCRYPT
1:
  csrrci a7, mstatus, 8
  lui t4, %hi(FG_RISCV_REGION_COPROCESSOR)
  slli t0, a4, 7
  add t0, t0, t4
  lw t0, MAPPED(BEGIN)(t0)
  lw t1, TICKET_OFFSET(a0)
  addi a6, a3, -16
  andi t2, a6, ~(SHORT_BYTES - 16)
  or t3, a1, a2
  andi t3, t3, 3
  or t2, t2, t3
  add a6, a6, a2
  bnez t2, 3f
  bne t0, t1, 3f
  put_mapped 0
  beq a2, a6, 2f
1:
  put_mapped 16
  addi a1, a1, 16
  addi a2, a2, 16
  get_mapped -16
  bne a2, a6, 1b
2:
  get_mapped 0
  csrw mstatus, a7
  li a0, 0
  ret
3:
  csrw mstatus, a7
  tail fg_aes_in_pieces
.endm

.macro in_software name, job
  entry \name
  li a4, \job
  tail fg_aes_in_software
.endm

// A caller is in the other half of the cache, so what is nearest the middle is farthest from it.
.macro routines
  entry fg_aes_refuse
  li a0, REFUSAL
  ret
  in_software fg_aes_decrypt_software, FG_RISCV_JOB_DECRYPT
  in_software fg_aes_encrypt_software, FG_RISCV_JOB_ENCRYPT

  .set offset, -SHORT_BYTES
  .rept SHORT_BYTES / 16 - 1
    get_block ATOMIC
    words sw, a6, offset
    .set offset, offset + 16
  .endr
9:  // the last block
  finish
  with_addresses fg_aes_encrypt_addresses, FG_RISCV_JOB_ENCRYPT
  with_addresses fg_aes_decrypt_addresses, FG_RISCV_JOB_DECRYPT
  with_registers fg_aes_decrypt_registers, FG_RISCV_JOB_DECRYPT
  with_registers fg_aes_encrypt_registers, FG_RISCV_JOB_ENCRYPT
  on_the_bus
.endm

  .section .text.hot.aes, "ax"
  .option norelax
  .balign CACHE_BYTES
  .set named, 0
  routines
  .org CACHE_BYTES / 2
  .set named, 1
  routines
