"""Bad arguments, bad commands and a bus that fails."""

import numpy as np
import pytest

import fulgurite
from fulgurite.design.overlays import configure
from fulgurite.layouts.ntt import Sweep, Tabulate, Transform
from fulgurite.verify.engines.platform import expect_fault

Q = 12289
ZEROS = np.zeros(256, np.uint64)
LOCAL = {"source": 0, "destination": 0, "source_local": 1, "destination_local": 1, "row_bytes": 64}


@pytest.fixture
def ol(overlay):
    return overlay("ckks30")


@pytest.mark.parametrize(
    ("a", "q", "error", "message"),
    [
        (ZEROS, 513, ValueError, "not prime"),
        (ZEROS, Q * 7681, ValueError, "not prime"),
        (ZEROS, -Q, ValueError, "not prime"),
        (ZEROS, 257, ValueError, "not 1 modulo 512"),
        (ZEROS, 2**60 - 2**18 + 1, ValueError, "up to 30 bits"),
        (ZEROS, 12289.0, TypeError, "q must be an integer"),
        (np.full(256, Q), Q, ValueError, "outside the range"),
        (np.zeros(512, int), 3329, ValueError, "not 1 modulo 1024"),
        (np.full(256, -Q), Q, ValueError, "outside the range"),
        (np.full(256, 2**32, np.uint64), Q, ValueError, "outside the range"),
        (np.zeros(256), Q, TypeError, "must hold integers"),
        (np.zeros(128, int), Q, ValueError, "power of two from 256"),
        (np.zeros(768, int), Q, ValueError, "power of two from 256"),
        (np.zeros(32768, int), 65537, ValueError, "to 16384"),
        (5, Q, ValueError, "must have shape"),
    ],
)
def test_bad_arguments_never_reach_the_overlay(ol, a, q, error, message):
    before = ol.device.cycle
    with pytest.raises(error, match=message):
        ol.ntt.forward(a, q)
    assert ol.device.cycle == before


def test_masked_coefficients_are_refused(ol):
    with pytest.raises(ValueError, match="b has masked values"):
        ol.ntt.add(ZEROS, np.ma.masked_equal(ZEROS, 0), Q)


def test_operands_must_match(ol):
    with pytest.raises(ValueError, match="do not match"):
        ol.ntt.multiply(ZEROS, np.zeros(512, int), Q)


def test_lists_strided_arrays_and_empty_batches_are_taken(ol):
    a = np.arange(512, dtype=np.int16)
    assert np.array_equal(ol.ntt.forward(a[::2], Q), ol.ntt.forward(a[::2].tolist(), np.uint64(Q)))
    assert ol.ntt.forward(np.zeros((0, 256), int), Q).shape == (0, 256)


@pytest.mark.parametrize(
    "command",
    [
        Transform(log_degree=6, polynomial=0, modulus=Q),
        Transform(log_degree=13, more=2, polynomial=0, modulus=Q),
        Sweep(**LOCAL, polynomial=0, modulus=0, fill_modulus=0, coding=10, log_degree=8),
        Sweep(**LOCAL, polynomial=0, modulus=Q, fill_modulus=Q, reads_message=1, log_degree=15),
        Transform(log_degree=15, polynomial=0, modulus=Q),
        Transform(log_degree=8, polynomial=0, modulus=2**40 + 1),
        Tabulate(log_degree=8, modulus=641, one=1, root=1, lane_root=1),
        Sweep(**LOCAL, polynomial=0, modulus=0, fill_modulus=Q),
        Sweep(**LOCAL, polynomial=0, modulus=Q, fill_modulus=0),
    ],
)
def test_a_bad_command_stops_the_list(ol, command):
    expect_fault(ol, command, "bad_command")
    assert ol.ntt.add(ZEROS + 5, ZEROS + Q - 1, Q).tolist() == 256 * [4]


def test_the_call_after_a_bus_error_works(ol):
    a = np.arange(1024).reshape(4, 256)
    expected = ol.ntt.forward(a, Q)
    ol.device.inject_fault("write", skip=10)
    with pytest.raises(fulgurite.HardwareError, match="AXI error"):
        ol.ntt.forward(a, Q)
    ol.device.inject_fault(None)
    assert np.array_equal(ol.ntt.forward(a, Q), expected)


@pytest.mark.parametrize(
    "size",
    [
        {"bfus": 3},
        {"bfus": 64},
        {"word_bits": 32},
        {"max_degree": 512},
        {"encoder": 2},
        {"scratchpad_kib": 16},
    ],
)
def test_sizes_that_cannot_be_built_are_refused(size):
    with pytest.raises(ValueError, match=next(iter(size))):
        configure("ckks", **size)
