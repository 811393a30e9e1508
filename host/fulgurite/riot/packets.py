"""UDP in IPv6 (RFC 768, RFC 8200), between the host and the node on their serial link."""

import struct
from ipaddress import IPv6Address
from typing import NamedTuple

NODE, HOST = IPv6Address("fe80::2"), IPv6Address("fe80::1")
LONGEST_PAYLOAD = 1232  # of the link's 1,280 bytes

_IPV6, _UDP = struct.Struct("!IHBB16s16s"), struct.Struct("!4H")
_VERSION, _PROTOCOL, _HOP_LIMIT = 6, 17, 64


class Datagram(NamedTuple):
    """A UDP datagram to or from the node."""

    payload: bytes
    node_port: int
    host_port: int = 49152


def _checksum(source: bytes, destination: bytes, udp: bytes) -> int:
    """Zero for a datagram that holds its own."""
    covered = source + destination + struct.pack("!2I", len(udp), _PROTOCOL) + udp
    return -int.from_bytes(covered + bytes(len(covered) % 2), "big") % 0xFFFF


def to_node(datagram: Datagram) -> bytes:
    payload, node_port, host_port = datagram
    if len(payload) > LONGEST_PAYLOAD:
        raise ValueError(
            f"a datagram holds at most {LONGEST_PAYLOAD:,} bytes, not {len(payload):,}"
        )
    if not (0 < node_port < 1 << 16 and 0 < host_port < 1 << 16):
        raise ValueError(f"ports are from 1 to 65,535, not {node_port} and {host_port}")
    length, ends = _UDP.size + len(payload), (HOST.packed, NODE.packed)
    checksum = _checksum(*ends, _UDP.pack(host_port, node_port, length, 0) + payload) or 0xFFFF
    header = _IPV6.pack(_VERSION << 28, length, _PROTOCOL, _HOP_LIMIT, *ends)
    return header + _UDP.pack(host_port, node_port, length, checksum) + payload


def from_node(packet: bytes) -> Datagram | None:
    """None for anything but a whole datagram to the host."""
    if len(packet) < _IPV6.size + _UDP.size:
        return None
    first, length, protocol, _, source, destination = _IPV6.unpack_from(packet)
    udp = packet[_IPV6.size :]
    node_port, host_port, udp_length, _ = _UDP.unpack_from(udp)
    is_ours = (first >> 28, protocol, destination) == (_VERSION, _PROTOCOL, HOST.packed)
    if is_ours and length == udp_length == len(udp) and _checksum(source, destination, udp) == 0:
        return Datagram(udp[_UDP.size :], node_port, host_port)
    return None
