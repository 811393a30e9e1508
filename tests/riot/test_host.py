"""The host's side, against a stand-in for the node. These need no checkout of RIOT."""

import socket
import struct
import threading
from contextlib import contextmanager

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESCCM
from hypothesis import given
from hypothesis import strategies as st

from fulgurite import InvalidTag, MissingToolError, riot
from fulgurite.riot import packets

KEY = bytes(range(16))


def turned_round(packet):
    """Swapping the addresses and the ports leaves the checksum right."""
    return packet[:8] + packet[24:40] + packet[8:24] + packet[42:44] + packet[40:42] + packet[44:]


class Mirror:
    """A process that prints each frame back, a few bytes at a time, its packet turned round."""

    running, unsent, cycles = True, 0, 0

    def __init__(self):
        self.waiting = b""

    def write(self, data):
        assert data.index(b"\xc0") == len(data) - 1
        frame = data[:-1].replace(b"\xdb\xdc", b"\xc0").replace(b"\xdb\xdd", b"\xdb")
        frame = frame if frame[0] == 10 else turned_round(frame)
        escapes = {0xC0: b"\xdb\xdc", 0xDB: b"\xdb\xdd"}
        self.waiting += b"".join(escapes.get(byte, bytes([byte])) for byte in frame) + b"\xc0"

    def read(self, cycles):
        self.cycles += cycles
        printed, self.waiting = self.waiting[:7], self.waiting[7:]
        return printed


@given(st.binary(max_size=60), st.integers(1, 65_535), st.integers(1, 65_535))
def test_a_checksum_is_the_ones_complement_sum_of_rfc_1071(payload, node_port, host_port):
    packet = packets.to_node(riot.Datagram(payload, node_port, host_port))
    covered = packet[8:40] + struct.pack("!2I", len(packet) - 40, 17) + packet[40:] + b"\0"
    total = sum(struct.unpack_from(f"!{len(covered) // 2}H", covered))
    while total >> 16:
        total = (total >> 16) + (total & 0xFFFF)
    assert total == 0xFFFF and packet[46:48] != bytes(2)


def test_a_damaged_or_cut_packet_is_dropped():
    datagram = riot.Datagram(b"hello", 7)
    packet = turned_round(packets.to_node(datagram))
    assert packets.from_node(packet) == datagram
    for at in [4, 5, 6, *range(8, len(packet))]:
        assert packets.from_node(packet[:at] + bytes([packet[at] ^ 1]) + packet[at + 1 :]) is None
        assert packets.from_node(packet[:at]) is None


@given(st.lists(st.sampled_from(b"\xc0\xdb\xdc\xdd\n"), max_size=20).map(bytes))
def test_text_and_packets_stay_apart_whatever_their_bytes(payload):
    link = riot.Link(Mirror())
    link.send(riot.Datagram(payload, 7))
    link.type("grüße\n")
    assert link.expect("\n") == "grüße\n"
    assert link.receive() == [riot.Datagram(payload, 7)]


def test_the_bridge_answers_each_client_and_drops_what_the_link_cannot_carry():
    with (
        riot.Bridge(riot.Link(Mirror())) as bridge,
        socket.socket(type=socket.SOCK_DGRAM) as one,
        socket.socket(type=socket.SOCK_DGRAM) as other,
    ):
        for client, payload in ((one, bytes(1233)), (one, b"one"), (other, b"other")):
            client.settimeout(30)
            client.sendto(payload, bridge.address)
        assert (one.recv(2000), other.recv(2000)) == (b"one", b"other")
        second = riot.Bridge(riot.Link(Mirror()), port=bridge.address[1])
        with pytest.raises(OSError, match=f"port {bridge.address[1]}"), second:
            pass


@contextmanager
def server(answer, count=1):
    def serve():
        for _ in range(count):
            request, client = listener.recvfrom(2000)
            for reply in answer(request):
                listener.sendto(reply, client)

    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.settimeout(30)
        thread = threading.Thread(target=serve)
        thread.start()
        yield listener.getsockname()
        thread.join()


def test_clients_repeat_no_nonce_and_pass_over_an_old_reply():
    sent = []

    def answer(request):
        number, ccm = request[:12], AESCCM(KEY)
        message = ccm.decrypt(b"\0" + number, request[12:], None)
        sent.append(number + ccm.encrypt(b"\1" + number, message, None))
        return sent[-2:]

    with server(answer, 20) as address:
        clients = [riot.EchoClient(address, KEY) for _ in range(2)]
        for number in range(20):
            assert clients[number % 2].echo(b"%d" % number) == b"%d" % number
    assert len({reply[:12] for reply in sent}) == 20


def test_a_reflected_request_is_no_reply_and_silence_times_out():
    with server(lambda request: [request]) as address, pytest.raises(InvalidTag):
        riot.EchoClient(address, KEY).echo(b"hello")
    with server(lambda _: []) as address:
        client = riot.EchoClient(address, KEY, timeout=0.05)
        for message in (b"", bytes(1025)):
            with pytest.raises(ValueError, match="1 to 1,024 bytes"):
                client.echo(message)
        with pytest.raises(TimeoutError, match="no answer"):
            client.echo(b"hello")


def test_a_build_names_what_is_missing_or_unusable(tmp_path, monkeypatch):
    monkeypatch.delenv("RIOTBASE", raising=False)
    with pytest.raises(MissingToolError, match="RIOTBASE"):
        riot.build(riot.ECHO)
    with pytest.raises(ValueError, match="no checkout of RIOT"):
        riot.build(riot.ECHO, tmp_path)
    with pytest.raises(FileNotFoundError, match="no Makefile"):
        riot.build(tmp_path)
    for name in ("RIOT", "my RIOT"):
        (tmp_path / name / "cpu" / "riscv_common").mkdir(parents=True)
    with pytest.raises(ValueError, match="cannot take the ' '"):
        riot.build(riot.ECHO, tmp_path / "my RIOT")
    with pytest.raises(ValueError, match=r"cannot take the '\$'"):
        riot.build(riot.ECHO, tmp_path / "RIOT", variables={"NAME": "$(OTHER)"})
