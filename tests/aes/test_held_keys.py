"""`with cipher:` keeps a key on chip, and leaves none behind."""

import contextlib

import pytest
from cryptography.hazmat.primitives.ciphers import modes

import fulgurite
from fulgurite import tax
from fulgurite.commands import CommandList
from fulgurite.layouts.aes import Ecb
from fulgurite.verify import oracles

KEYS = [bytes(range(first, first + 32)) for first in range(5)]
DATA = bytes(range(48))
MODES = {
    "ecb": ((), oracles.aes_encrypt(KEYS[0], modes.ECB(), DATA)),
    "ctr": ((bytes(16),), oracles.aes_encrypt(KEYS[0], modes.CTR(bytes(16)), DATA)),
    "xts": ((7,), oracles.xts_encrypt(KEYS[0], DATA, 7, len(DATA))),
    "xex": ((7,), oracles.xex_encrypt(KEYS[0], DATA, 7)),
}


def filled_slots(ol):
    """As the overlay finds them."""
    filled = set(range(4))
    local = {"source": 0, "source_local": 1, "destination": 0, "destination_local": 1}
    with ol.runner.call() as call:
        for slot in range(4):
            commands = CommandList()
            commands.add(Ecb(**local, row_bytes=16, key_slot=slot))
            try:
                call.run(commands)
            except fulgurite.HardwareError as error:
                assert error.fault == "bad_key"
                filled.remove(slot)
    return filled


@pytest.mark.parametrize("mode", MODES)
def test_a_held_key_is_loaded_once_and_wiped_on_leaving(ol, mode):
    arguments, expected = MODES[mode]
    with getattr(ol.aes, mode)(KEYS[0]) as cipher:
        assert tax.measure(ol, lambda: cipher.encrypt(DATA, *arguments)).register_accesses == 3
        assert filled_slots(ol) == ({0, 1} if mode == "xts" else {0})
        assert cipher.encrypt(DATA, *arguments) == expected
        run = ol.last_run
    assert ol.last_run is run
    assert not filled_slots(ol)
    assert cipher.encrypt(DATA, *arguments) == expected
    assert not filled_slots(ol)


def test_more_keys_can_be_held_than_there_are_slots(ol):
    with contextlib.ExitStack() as stack:
        ciphers = [stack.enter_context(ol.aes.xts(key)) for key in KEYS[:3]]
        ciphers += [stack.enter_context(ol.aes.ecb(KEYS[0])), ol.aes.xts(KEYS[4])]
        for index in (0, 1, 2, 3, 0, 4, 2, 1, 3, 0):
            if index == 3:
                assert ciphers[index].encrypt(DATA) == MODES["ecb"][1]
            else:
                expected = oracles.xts_encrypt(KEYS[index], DATA, 1, len(DATA))
                assert ciphers[index].encrypt(DATA, 1) == expected
    assert not filled_slots(ol)


def test_the_outermost_block_wipes_also_after_an_error(ol):
    cipher = ol.aes.ecb(KEYS[0])
    with pytest.raises(ZeroDivisionError), cipher:
        with cipher:
            cipher.encrypt(DATA)
        assert filled_slots(ol) == {0}
        raise ZeroDivisionError
    assert not filled_slots(ol)


@pytest.mark.parametrize("upset", ["reset", "fault", "wipe", "free"])
def test_whatever_wipes_a_held_key_the_block_goes_on(ol, upset):
    with ol.aes.xts(KEYS[0]) as cipher:
        cipher.encrypt(DATA, 0)
        if upset == "reset":
            ol.device.schedule("reset")
            ol.device.wait(2)
        elif upset == "fault":
            ol.device.inject_fault("read")
            with pytest.raises(fulgurite.HardwareError):
                ol.dma.copy(DATA)
        else:
            getattr(ol, upset)()
        assert not filled_slots(ol)
        assert cipher.encrypt(DATA, 7) == MODES["xts"][1]
