"""Two processes on one board."""

import fcntl
import multiprocessing
import threading
from types import SimpleNamespace

import pytest

import fulgurite
from fulgurite.drivers import fabric

forking = multiprocessing.get_context("fork")


@pytest.fixture
def ol(board):
    board(wired=False)
    return fulgurite.load("crypto")


@pytest.fixture
def rival():
    """Starts a process that takes the FPGA, and stays at work until it is killed."""
    started = []

    def work(at_work):
        with fabric.Fabric(SimpleNamespace(timestamp="")).programming():
            at_work.send(True)
            threading.Event().wait(120)

    def start():
        ours, theirs = forking.Pipe()
        started.append(forking.Process(target=work, args=[theirs]))
        started[-1].start()
        return started[-1], ours

    yield start
    for process in started:
        process.kill()
        process.join(60)


def test_loading_waits_for_the_other_and_names_it(ol, rival, monkeypatch):
    process, at_work = rival()
    assert at_work.poll(60)
    monkeypatch.setattr(fabric, "LOCK_TIMEOUT_S", 0.1)
    programmed, reads = ol.device.timestamp, ol.device.reads
    with pytest.raises(fulgurite.FulguriteError, match="another notebook or program"):
        ol.dma.copy(b"stale")
    for load in (ol.download, lambda: fulgurite.load("crypto")):
        with pytest.raises(fulgurite.HardwareTimeoutError, match=f"process {process.pid} has not"):
            load()
    assert (ol.device.timestamp, ol.device.reads) == (programmed, reads)

    process.kill()
    process.join(60)
    ol.download()
    assert ol.dma.copy(b"ours") == b"ours"


def test_the_other_waits_until_our_call_ends(ol, rival):
    with ol.runner.call():
        _, at_work = rival()
        assert not at_work.poll(0.3)
    assert at_work.poll(60)


def test_a_failed_call_lets_go(ol):
    with pytest.raises(KeyboardInterrupt), ol.runner.call():
        raise KeyboardInterrupt
    with fabric.LOCK.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        assert file.read() == str(multiprocessing.current_process().pid)


def test_a_forked_process_is_refused_its_parents_overlay(ol):
    def child():
        with pytest.raises(fulgurite.FulguriteError, match="forked"):
            ol.dma.copy(b"shared")

    process = forking.Process(target=child, daemon=True)
    process.start()
    process.join(60)
    assert process.exitcode == 0
    assert ol.dma.copy(b"ours") == b"ours"


def test_a_call_opens_no_file(ol, monkeypatch):
    ol.dma.copy(b"first")
    for name in ("os.open", "io.open", "builtins.open"):
        monkeypatch.setattr(name, None)
    result = ol.dma.copy(b"second")
    monkeypatch.undo()
    assert result == b"second"


def test_the_other_waits_while_a_stream_has_a_list_running(ol, rival):
    stream = ol.aes.xts(bytes(range(32))).encrypt_stream([bytes(512)] * 2, 0, 512)
    next(stream)
    _, at_work = rival()
    assert not at_work.poll(0.3)
    stream.close()
    assert at_work.poll(60)


def test_a_held_key_ends_quietly_on_a_board_that_was_taken_over(ol):
    with ol.aes.ecb(bytes(16)) as cipher:
        cipher.encrypt(bytes(16))
        fulgurite.load("crypto")
        reads = ol.device.reads
    assert ol.device.reads == reads
