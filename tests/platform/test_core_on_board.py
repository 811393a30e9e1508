import numpy as np
import pynq
import pytest

import fulgurite
from fulgurite.layouts import riscv


def test_the_loader_works_through_a_boards_registers(board, tmp_path):
    board("riscv")
    ol = fulgurite.load("riscv", bitstream=tmp_path / "pynq-z2" / "crypto.bit")
    assert ol.backend == "board"
    text = """
        #include <fulgurite/core.h>
        #include <stdio.h>
        int main(void) { return puts("on a board"), ++*(char*)fg_argument(0).data; }
    """
    array = bytearray([6])
    run = ol.cpu.run(ol.cpu.compile(text=text), array)
    assert (run.stdout, run.exit_code, array) == ("on a board\n", 7, b"\7")


def test_a_buffer_above_4_gib_is_copied_in_and_out(board, tmp_path):
    board("riscv")
    ol = fulgurite.load("riscv", bitstream=tmp_path / "pynq-z2" / "crypto.bit")
    text = """
        #include <fulgurite/core.h>
        int main(void) { return ++*(char*)fg_argument(0).data; }
    """
    array = pynq.allocate(1, np.uint8)
    array[0] = 6
    assert array.device_address >> 32
    assert ol.cpu.run(ol.cpu.compile(text=text), array).exit_code == array[0] == 7


def test_a_core_from_before_the_console_took_input_is_refused(board, tmp_path):
    """It has the same format number, but its coprocessor would leave XTS's plaintext in place."""
    device = board("riscv")
    read = device.fabric.read_at_once
    device.fabric.read_at_once = lambda at: 0 if at == riscv.CONSOLE_INPUT.offset else read(at)
    ol = fulgurite.load("riscv", bitstream=tmp_path / "pynq-z2" / "crypto.bit")
    program = ol.cpu.compile(text="int main(void) { return 0; }")
    for _ in range(2):
        with pytest.raises(fulgurite.FulguriteError, match=r"older .* build it again"):
            ol.cpu.run(program)
    assert ol.dma.copy(b"the rest works") == b"the rest works"
