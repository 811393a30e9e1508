"""Bytes from the host to a running program."""

import numpy as np
import pytest

from fulgurite import FulguriteError, TrapError
from fulgurite.drivers.riscv import CycleLimitError

ECHO = """
#include <fulgurite/core.h>
#include <stdio.h>
#include <stdlib.h>
static int left;
static fg_frame* echo(fg_frame* frame) {
  for (int byte; (byte = fg_console_read()) >= 0;) {
    putchar(byte);
    if (--left == 0) exit(7);
  }
  return frame;
}
int main(void) {
  left = *(int*)fg_argument(0).data;
  if (left < 0) printf("about to trap"), __builtin_trap();
  fg_on_timer(echo);
  fg_console_interrupts(1);
  for (;;) __asm__ volatile("wfi");
}
"""


@pytest.fixture
def echo(ol):
    program = ol.cpu.compile(text=ECHO)
    return lambda count: ol.cpu.start(program, np.array([count], "<i4"), max_cycles=2_000_000)


def test_more_bytes_than_the_console_holds_arrive_in_order(echo):
    sent, received = np.random.default_rng(0).bytes(5000), b""
    with echo(len(sent)) as process:
        process.write(sent)
        assert process.unsent > 0
        while process.running:
            received += process.read()
        assert received + process.read() == sent
        assert process.wait().exit_code == 7


def test_the_next_program_gets_nothing_that_the_last_left_unread(echo, run_c):
    with echo(1) as process:
        process.write(b"1secret" * 1000)
        assert process.wait().stdout == "1"
    register = "(volatile uint32_t*)(FG_RISCV_REGION_REGISTERS + FG_RISCV_CONSOLE)"
    assert run_c(f"return *{register};").exit_code == 0


def test_bytes_interrupt_only_a_program_that_asked(ol):
    program = ol.cpu.compile(text=ECHO.replace("fg_console_interrupts(1);", ""))
    with ol.cpu.start(program, bytes([1, 0, 0, 0])) as process:
        process.write(b"x")
        assert process.read() == b"" and process.running


def test_stdin_waits_for_the_host_and_is_empty_if_that_cannot_write(ol):
    program = ol.cpu.compile(
        text="""
        #include <stdio.h>
        int main(void) {
          char line[9];
          if (!fgets(line, sizeof line, stdin)) return feof(stdin) ? -1 : -2;
          fputs(line, stdout);
          return getchar();
        }"""
    )
    with ol.cpu.start(program) as process:
        process.write(b"one ")
        assert process.read() == b"" and process.running
        process.write(b"two\n\xff")
        run = process.wait(100_000)
    assert (run.stdout, run.exit_code) == ("one two\n", 255)
    assert ol.cpu.run(program, max_cycles=100_000).exit_code == -1


def test_the_end_of_the_block_stops_the_program(echo, still_works):
    with echo(2) as process:
        process.write(b"a")
        assert process.read() == b"a" and process.running
        with pytest.raises(TypeError):
            process.write("text")
    assert not process.running
    with pytest.raises(FulguriteError, match="has ended"):
        process.write(b"b")


def test_a_trap_quotes_what_was_already_read(echo, still_works):
    with echo(-1) as process:
        assert process.read() == b"about to trap"
        with pytest.raises(TrapError, match="about to trap"):
            process.wait()


def test_wait_stops_a_program_that_never_ends(ol, still_works):
    with ol.cpu.start(ol.cpu.compile(text=ECHO), bytes([2, 0, 0, 0])) as process:
        process.read(50_000)
        process.write(b"a")
        with pytest.raises(CycleLimitError, match="give `wait` more max_cycles") as raised:
            process.wait(max_cycles=20_000)
    assert raised.value.run.stdout == "a" and 70_000 <= raised.value.run.cycles < 100_000


def test_no_driver_can_be_called_beside_a_running_program(ol, echo):
    with echo(1) as process:
        with pytest.raises(FulguriteError, match=r"cpu\.start"):
            ol.dma.copy(b"data")
        process.write(b"a")
        assert process.wait().stdout == "a"
