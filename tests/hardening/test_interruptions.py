"""A reset, an AXI error or Ctrl-C at any cycle gives no wrong result, and the next call works."""

import contextlib
import inspect
import itertools
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fulgurite
from fulgurite import HardwareError, TrapError
from fulgurite.commands import CommandList
from fulgurite.drivers.overlap import overlapped
from fulgurite.layouts.aes import Ecb
from fulgurite.layouts.platform import KEY_COMMIT, KeyKind
from fulgurite.verify.dice import Dice
from fulgurite.verify.engines import aes, ckks, conv, keccak, ntt, riscv
from fulgurite.verify.engines import lists as dma
from fulgurite.verify.engines.platform import expect_fault

# The overlay, the call, a seed for which it is short, and at how many of its cycles to strike.
ALL = 10**9
CALLS = {
    "dma": ("crypto", dma.mixed_list, 1, 30),
    "aes": ("crypto", aes.xts, 13, ALL),
    "gcm": ("crypto", aes.gcm, 3, 60),
    "keccak": ("crypto", keccak.aead, 13, 60),
    "kmac": ("crypto", keccak.kmac, 0, 30),
    "conv": ("vision", conv.conv2d, 0, 40),
    "wide": ("vision/kv260", conv.conv2d, 0, 15),
    "ntt": ("ckks30", ntt.multiply, 0, 30),
    "ckks": ("ckks30", ckks.encrypt_with_public, 0, 20),
    "riscv": ("riscv", riscv.aes, 0, 6),
}
ERRORS = {
    "reset": (HardwareError, "was reset"),
    "bus_error": ((HardwareError, TrapError), "AXI error"),
    "ctrl_c": (KeyboardInterrupt, ""),
}
LOCAL = {"source": 0, "source_local": 1, "destination": 0, "destination_local": 1}
KEY = bytes(range(100, 132))


def two_answers(ol, trial, seed):
    """Their keys and data differ, so that what one leaves behind cannot pass for the other's."""
    return [trial(ol, Dice(seed, secrets=secrets)) for secrets in (1, 2)]


def duration(ol, call):
    call()  # the first may take longer
    started = ol.device.cycle
    call()
    return ol.device.cycle - started


def assert_no_aes_key(ol):
    for slot in range(2):
        expect_fault(ol, Ecb(**LOCAL, row_bytes=16, key_slot=slot), "bad_key")


@pytest.mark.slow
@pytest.mark.parametrize("event", ERRORS)
@pytest.mark.parametrize("engine", CALLS)
def test_at_any_cycle(overlay, effort, engine, event):
    name, trial, seed, samples = CALLS[engine]
    ol, (kind, message) = overlay(*name.split("/")), ERRORS[event]
    struck, following = two_answers(ol, trial, seed)
    cycles = np.random.default_rng(0).permutation(duration(ol, struck.call))[: samples * effort]

    errors = 0
    for cycle in cycles.tolist():
        ol.device.schedule(event, cycle)
        try:
            assert struck.accepts(struck.call()), f"a wrong result after cycle {cycle}"
        except kind as error:
            assert message in str(error), f"at cycle {cycle}"
            errors += 1
        finally:
            ol.device.schedule(None)
        if engine == "aes":
            assert_no_aes_key(ol)
        assert following.accepts(following.call()), f"the call after one struck at cycle {cycle}"
    assert errors > len(cycles) / 2  # the others struck when nothing was at stake


def test_no_list_starts_under_a_key_that_a_reset_has_cut(overlay):
    ol = overlay("crypto")
    ol.wipe()
    for cycle in range(6, 30):
        ol.device.schedule("reset", cycle)
        with ol.device.watch_bus() as bursts, pytest.raises(HardwareError) as raised:
            ol.aes.ecb(KEY).encrypt(bytes(16))
        assert raised.value.fault == "reset" and not bursts


def test_a_reset_clears_registers_and_keeps_memories(overlay):
    ol = overlay("crypto")
    ol.dma.write_scratchpad(0, KEY)
    assert ol.runner.control.cycles() > 0
    ol.device.schedule("reset")
    ol.device.wait(1)
    assert ol.runner.control.cycles() == 0
    assert ol.dma.read_scratchpad(0, len(KEY)) == KEY
    assert ol.device.interrupt_pin, "the driver has enabled it again"


@pytest.mark.parametrize("event", ERRORS)
def test_a_struck_call_leaves_no_plaintext_on_chip(overlay, event):
    ol = overlay("vision")
    x, w = np.ones((4, 16, 16), np.int16), np.ones((4, 4, 3, 3), np.int16)
    halfway = duration(ol, lambda: ol.conv.conv2d(x, w, key=KEY)) // 2
    ol.wipe()
    ol.device.schedule(event, halfway)
    with pytest.raises(ERRORS[event][0]):
        ol.conv.conv2d(x, w, key=KEY)
    assert not any(ol.dma.read_scratchpad())


def test_a_reset_leaves_nothing_of_a_program_for_the_next(overlay):
    ol = overlay("riscv")
    program = ol.cpu.compile(
        text="""
        #include <fulgurite/core.h>
        #include <fulgurite/layouts/riscv.h>
        int main(void) {
          volatile int* unused = (int*)(FG_RISCV_REGION_MEMORY + 50000);
          if (!fg_argument(0).bytes) return *unused;
          for (*unused = 7;;) {}
        }"""
    )
    ol.device.schedule("reset", duration(ol, lambda: ol.cpu.run(program, b"")))
    with pytest.raises(HardwareError, match="was reset"):
        ol.cpu.run(program, b"stay")
    assert ol.cpu.run(program, b"").exit_code == 0


def test_a_timeline_outlives_a_reset(overlay):
    ol = overlay("crypto")
    for cycle in range(3, 200, 7):
        ol.device.schedule("reset", cycle)
        with ol.trace() as timeline:
            with pytest.raises(HardwareError, match="was reset"):
                ol.dma.copy(bytes(2000))
            ol.dma.copy(bytes(2000))
        assert timeline.spans[-1].end > timeline.spans[-1].start


def test_the_simulator_takes_only_whole_counts(overlay):
    device = overlay("crypto").device
    with pytest.raises(ValueError, match="cycles must be a whole number"):
        device.wait(-1)
    with pytest.raises(ValueError, match="latency must be a whole number"):
        device.set_memory(latency=1.5)


def test_a_bad_event_is_refused(overlay):
    for arguments in (("brownout",), ("reset", -1)):
        with pytest.raises(ValueError, match=r"brownout|-1"):
            overlay("crypto").device.schedule(*arguments)


class Interrupter:
    """Raises KeyboardInterrupt where CPython can: as a function starts, or a built-in one ends."""

    def __init__(self, point):
        self.left, self.file = point, None

    def __call__(self, frame, event, _):
        code = frame.f_code
        ours = code.co_filename.startswith((*fulgurite.__path__, contextlib.__file__))
        starts = event == "call" and not code.co_flags & inspect.CO_GENERATOR
        if ours and (starts or event == "c_return"):
            self.left -= 1
            if self.left == -1:
                self.file = code.co_filename
                raise KeyboardInterrupt

    def run(self, call):
        sys.setprofile(self)
        try:
            call()
        except KeyboardInterrupt as error:
            return error
        finally:
            sys.setprofile(None)


@pytest.fixture
def slots_of(monkeypatch):
    """Gives the set of an overlay's slots that hold a key, as its register writes show."""

    def watch(ol):
        slots, write = set(), ol.device.write

        def watched(offset, value):
            write(offset, value)
            if offset == KEY_COMMIT.offset:
                emptied = KEY_COMMIT.unpack(value, "kind") == KeyKind.EMPTY
                (slots.discard if emptied else slots.add)(KEY_COMMIT.unpack(value, "slot"))

        monkeypatch.setattr(ol.device, "write", watched)
        return slots

    return watch


@pytest.mark.parametrize("first", [KeyboardInterrupt, ValueError])
def test_ctrl_c_during_the_clean_up_after_a_failure(overlay, slots_of, first):
    ol = overlay("crypto")
    slots = slots_of(ol)

    def fail(interrupter):
        with ol.runner.call() as call:
            call.load_key(KEY, KeyKind.AES256)
            assert slots
            sys.setprofile(interrupter)
            raise first

    for point in itertools.count():
        interrupter = Interrupter(point)
        with pytest.raises((first, KeyboardInterrupt)) as kept:
            try:
                fail(interrupter)
            finally:
                sys.setprofile(None)
        assert not slots, f"at point {point}, after {kept.value!r}"
        ol.wipe()
        if interrupter.file is None:
            break
    assert point > 20


def test_a_call_can_join_an_exit_stack(overlay, slots_of):
    ol = overlay("crypto")
    slots = slots_of(ol)
    with contextlib.ExitStack() as stack:
        stack.enter_context(ol.runner.call()).load_key(KEY, KeyKind.AES256)
        assert slots
    assert not slots


@pytest.mark.slow
@pytest.mark.parametrize(("engine", "step"), [("aes", 1), ("conv", 97), ("ckks", 97)])
def test_ctrl_c_anywhere_in_python(overlay, slots_of, effort, engine, step):
    name, trial, seed, _ = CALLS[engine]
    ol = overlay(name)
    struck, following = two_answers(ol, trial, seed)
    slots = slots_of(ol)
    with ThreadPoolExecutor(1) as other_thread:
        for point in itertools.count(0, max(step // effort, 1)):
            interrupter = Interrupter(point)
            error = interrupter.run(struck.call)  # kept with its frames, as a notebook keeps it
            if interrupter.file is None:
                break
            assert error is not None
            assert not slots, f"a key stayed after Ctrl-C at point {point}"
            result = other_thread.submit(following.call).result(timeout=20)
            assert following.accepts(result), f"after Ctrl-C at point {point}"
    assert point > 150


@pytest.mark.parametrize("job", ["held", "stream"])
def test_ctrl_c_anywhere_in_a_held_key_or_a_stream(overlay, slots_of, job):
    ol = overlay("crypto")
    slots, commands = slots_of(ol), CommandList()
    commands.add(Ecb(**LOCAL, row_bytes=16, key_slot=0))

    def held():
        with ol.aes.ecb(KEY) as cipher:
            cipher.encrypt(bytes(16))

    def start(call, _):
        call.load_key(KEY, KeyKind.AES256)
        call.start(commands)

    def stream():
        with contextlib.closing(overlapped(ol.runner, range(3), start)) as pieces:
            next(pieces)

    for point in itertools.count():
        interrupter = Interrupter(point)
        error = interrupter.run({"held": held, "stream": stream}[job])
        if interrupter.file is None:
            break
        if interrupter.file == contextlib.__file__:  # it kept the test from closing its stream
            error = None
        assert not slots, f"a key stayed after Ctrl-C at point {point}: {error!r}"
    assert point > 100
