"""The encrypted echo through RIOT's network stack, and Thread-Metric. They need RIOTBASE."""

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESCCM

from fulgurite import FulguriteError, HardwareTimeoutError, riot
from fulgurite.benchmarks import riot as benchmark

pytestmark = pytest.mark.slow
KEY = bytes(range(32))


@pytest.fixture
def link(built, load):
    program = built(riot.ECHO)
    with load().cpu.start(program, KEY, max_cycles=10_000_000) as process:
        link = riot.Link(process)
        link.expect("listening", 1_000_000)
        yield link


def request(number, message, key=KEY):
    number = number.to_bytes(12, "big")
    return number + AESCCM(key).encrypt(b"\0" + number, message, None)


def replies(link, *payloads):
    for payload in payloads:
        link.send(riot.Datagram(payload, 7))
    return [datagram.payload for _ in range(6) for datagram in link.receive(50_000)]


def test_a_client_on_a_socket_gets_its_messages_back(link):
    messages = [b"\xc0\xdb\n", *map(np.random.default_rng(0).bytes, (1, 16, 81, 1024))]
    with riot.Bridge(link) as bridge:
        assert bridge.address[0] == "127.0.0.1"
        client = riot.EchoClient(bridge.address, KEY, timeout=120)
        assert [client.echo(message) for message in messages] == messages


def test_a_reply_has_its_own_nonce_and_a_replay_shows_nothing_new(link):
    sent = request(5, b"hello")
    first, second = replies(link, sent, sent)
    assert first == second != sent
    assert AESCCM(KEY).decrypt(b"\1" + sent[:12], first[12:], None) == b"hello"
    assert replies(link, first) == []  # it is no request


def test_only_a_whole_request_under_the_key_is_answered(link):
    good = request(1, b"hello")
    changed = [good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :] for at in (0, 12, len(good) - 1)]
    assert replies(link, *changed, request(2, b"hello", bytes(32))) == []
    assert replies(link, b"", good[:27], request(3, b""), request(4, bytes(1025))) == []
    assert len(replies(link, good)) == 1


def test_the_shell_shares_the_link(link):
    link.type("ps\nifconfig\n")
    assert "fe80::2" in link.expect("scope: link")
    with pytest.raises(HardwareTimeoutError, match="has not printed 'never'"):
        link.expect("never", max_cycles=10_000)


def test_a_node_that_ends_says_why(built, load):
    program = built(riot.ECHO)
    with (
        load().cpu.start(program, bytes(5)) as process,
        pytest.raises(FulguriteError, match=r"(?s)code 2.*must be a key"),
    ):
        riot.Link(process).expect("listening")


@pytest.mark.parametrize("test", benchmark.TESTS)
def test_thread_metric_passes_its_own_checks_and_yields_to_the_echo(thread_metric, load, test):
    loops = benchmark.loops(load(), thread_metric, test, [benchmark.QUIET, "FG_CFU"], 600, 1)
    assert loops[benchmark.QUIET] > loops["FG_CFU"] > 0


def test_the_coprocessor_outruns_the_tables_and_they_riots_aes(thread_metric, load):
    ciphers = "FG_DMA", "table AES", "RIOT's AES"
    cycles = [benchmark.busy_cycles(load(), thread_metric, cipher, counted=4) for cipher in ciphers]
    assert cycles == sorted(cycles)
