"""AES-GCM. A packet never spans two lists, as its hash stays on chip."""

from collections.abc import Iterable, Sequence
from typing import Any

from ...commands import CommandList, variable
from ...errors import FulguriteError, InvalidTag
from ...layouts.aes import Gcm
from ..buffers import check_output, flat, is_dma_buffer
from ..call import Call
from ..checks import check_nonces_differ
from ..keys import Holdable, Key
from ..memory import DeviceBuffer, flush, invalidate
from ..plan import Plan
from ..runner import Runner
from .jobs import Blocks
from .packets import RIGHT, TAG_BYTES, Packet, in_rows

_WRONG = "is wrong for this key, nonce, associated data and ciphertext"
_PARTS = ("head", "text", "tag")


class GcmCipher(Holdable[Runner]):
    """Authenticated encryption, as `cryptography`'s AESGCM. Never use a nonce twice under one key.

    A nonce has 12 bytes as a rule, but any length from 1 will do.
    """

    def __init__(self, runner: Runner, key: Key, check_first: bool) -> None:
        if not runner.parameters.get("aes_gcm"):
            raise FulguriteError(
                "this overlay was built without GCM: load `crypto`, or build it with aes_gcm=1"
            )
        super().__init__(runner, key)
        self._check_first = check_first

    def encrypt(
        self, nonce: Any, data: Any, associated_data: Any = None, *, out: Any = None
    ) -> Any:
        """Gives the ciphertext, then a tag of 16 bytes."""
        packet = Packet(nonce, data, associated_data, sealed=False)
        if out is None:
            return self._runner.perform(self._encrypt_all, [packet])[0]
        check_output(out, len(packet.text) + TAG_BYTES)
        direct = self._is_direct(packet, data, out)
        self._runner.perform(
            self._encrypt_direct if direct else self._encrypt_to, packet, data, out
        )
        return out

    def decrypt(
        self, nonce: Any, data: Any, associated_data: Any = None, *, out: Any = None
    ) -> Any:
        """Gives the plaintext, or raises InvalidTag and leaves `out` as it was."""
        packet = Packet(nonce, data, associated_data, sealed=True)
        packet.require_tag()
        if out is None:
            result = self._runner.perform(self._decrypt_all, [packet]).get(packet)
        else:
            check_output(out, len(packet.text))
            work = self._decrypt_direct if self._is_direct(packet, data, out) else self._decrypt_to
            result = out if self._runner.perform(work, packet, data, out) else None
        if result is None:
            raise InvalidTag(f"the tag {_WRONG}")
        return result

    def encrypt_many(self, messages: Iterable[Sequence[Any]]) -> list[bytes]:
        """Each message is (nonce, data, associated_data), and no two may share a nonce.

        They pass through the engine back to back, in one command.
        """
        packets = _packets_of(messages, sealed=False)
        check_nonces_differ((bytes(each.nonce) for each in packets), "let anyone forge tags")
        return self._runner.perform(self._encrypt_all, packets)

    def decrypt_many(
        self, messages: Iterable[Sequence[Any]], *, none_if_bad: bool = False
    ) -> list[Any]:
        """One bad tag raises InvalidTag, or with `none_if_bad` makes that message's result None."""
        packets = _packets_of(messages, sealed=True)
        whole = [packet for packet in packets if packet.has_tag]
        opened = self._runner.perform(self._decrypt_all, whole)
        for index, packet in enumerate(() if none_if_bad else packets):
            if packet not in opened:
                raise InvalidTag(f"the tag of message {index} {_WRONG}")
        return [opened.get(packet) for packet in packets]

    def mac(self, nonce: Any, data: Any) -> bytes:
        """GMAC: the tag of `data`, which is not encrypted. It too needs a fresh nonce."""
        tag: bytes = self.encrypt(nonce, b"", flat(data, "data"))
        return tag

    def verify(self, nonce: Any, data: Any, tag: Any) -> None:
        """Raises InvalidTag unless `tag` is what `mac` gives."""
        if (size := len(flat(tag, "tag"))) != TAG_BYTES:
            raise InvalidTag(f"a tag has {TAG_BYTES} bytes, not {size}")
        self.decrypt(nonce, tag, flat(data, "data"))

    def _turn(self, call: Call, row: dict[Packet, int], buffer: DeviceBuffer, **mode: bool) -> None:
        size = sum(packet.size for packet in row)
        fields = {"decrypt": False, "check_only": False} | mode
        buffer.flush()
        Blocks(size, Gcm, self._key, **fields).start(call, 0, size, buffer.address, buffer.address)
        call.wait()
        buffer.invalidate()

    def _encrypt_row(self, call: Call, row: dict[Packet, int], buffer: DeviceBuffer) -> None:
        for packet, at in row.items():
            packet.write(buffer, at)
        self._turn(call, row, buffer)

    def _decrypt_row(
        self, call: Call, row: dict[Packet, int], buffer: DeviceBuffer
    ) -> dict[Packet, int]:
        """Gives the packets whose tags were right, with their offsets."""
        for packet, at in row.items():
            packet.write(buffer, at)
        self._turn(call, row, buffer, decrypt=True, check_only=self._check_first)
        right = _with_right_tags(row, buffer)
        if not (right and self._check_first):
            return right
        if len(right) < len(row):  # close the gaps, so that no bad packet is decrypted
            (right,) = in_rows(right, buffer.size)
            for packet, at in right.items():
                packet.write(buffer, at)
        for packet, at in right.items():
            buffer.write(packet.tag, at + packet.tag_at)
        self._turn(call, right, buffer, decrypt=True)
        return _with_right_tags(right, buffer)

    def _encrypt_all(self, call: Call, packets: list[Packet]) -> list[bytes]:
        rows, buffer = _staging_for(call, packets)
        sealed = []
        for row in rows:
            self._encrypt_row(call, row, buffer)
            for packet, at in row.items():
                length = len(packet.text)
                if padding := packet.tag_at - packet.text_at - length:
                    tag = buffer.read(TAG_BYTES, at + packet.tag_at)
                    buffer.write(tag, at + packet.tag_at - padding)
                sealed.append(buffer.read(length + TAG_BYTES, at + packet.text_at))
        return sealed

    def _decrypt_all(self, call: Call, packets: list[Packet]) -> dict[Packet, bytes]:
        """Leaves out each packet whose tag is wrong."""
        rows, buffer = _staging_for(call, packets)
        return {
            packet: buffer.read(len(packet.text), at + packet.text_at)
            for row in rows
            for packet, at in self._decrypt_row(call, row, buffer).items()
        }

    def _encrypt_to(self, call: Call, packet: Packet, _data: Any, out: Any) -> None:
        (row,), buffer = _staging_for(call, [packet])
        self._encrypt_row(call, row, buffer)
        target = flat(out, "out")
        buffer.hand_to(target[:-TAG_BYTES], len(packet.text), packet.text_at)
        buffer.hand_to(target[-TAG_BYTES:], TAG_BYTES, packet.tag_at)
        if is_dma_buffer(out):
            flush(out)

    def _decrypt_to(self, call: Call, packet: Packet, _data: Any, out: Any) -> bool:
        (row,), buffer = _staging_for(call, [packet])
        if not self._decrypt_row(call, row, buffer):
            return False
        buffer.hand_to(flat(out, "out"), len(packet.text), packet.text_at)
        if is_dma_buffer(out):
            flush(out)
        return True

    def _is_direct(self, packet: Packet, data: Any, out: Any) -> bool:
        """Whether the overlay can go from one of the user's buffers to the other."""
        device = self._runner.device
        if not (packet.text and is_dma_buffer(data, device) and is_dma_buffer(out, device)):
            return False
        return not 0 < abs(data.device_address - out.device_address) < len(packet.text) + TAG_BYTES

    def _encrypt_direct(self, call: Call, packet: Packet, data: Any, out: Any) -> None:
        head = _head_for(call, packet, data, out)
        tag_to = out.device_address + len(packet.text)
        self._turn_direct(call, packet, head, (data, out), tag_to, decrypt=False, check_only=False)
        invalidate(out)

    def _decrypt_direct(self, call: Call, packet: Packet, data: Any, out: Any) -> bool:
        """Two passes, of which the first writes the ciphertext back as it was."""
        head = _head_for(call, packet, data, out)

        def is_right(target: Any, check_only: bool) -> bool:
            head.write(packet.tag, packet.text_at)
            verdict_to, ends = head.address + packet.text_at, (data, target)
            self._turn_direct(
                call, packet, head, ends, verdict_to, decrypt=True, check_only=check_only
            )
            return head.read(TAG_BYTES, packet.text_at) == RIGHT

        if not is_right(data, True):
            return False
        unchanged = is_right(out, False)
        invalidate(out)
        if not unchanged:
            flat(out, "out")[:] = bytes(len(packet.text))
            flush(out)
        return unchanged

    def _turn_direct(
        self,
        call: Call,
        packet: Packet,
        head: DeviceBuffer,
        ends: tuple[Any, Any],
        tag_to: int,
        **mode: bool,
    ) -> None:
        transfers = (
            (head.address, head.address, packet.text_at),
            (ends[0].device_address, ends[1].device_address, len(packet.text)),
            (head.address + packet.text_at, tag_to, TAG_BYTES),
        )
        values = {"key_slot": call.load(self._key)[0], **mode}
        for part, transfer in zip(_PARTS, transfers, strict=True):
            values.update(zip(_transfer_of(part).values(), map(int, transfer), strict=True))
        call.run(call.runner.cached((Gcm, _PARTS), _plan_in_parts, call), values)


def _packets_of(messages: Iterable[Sequence[Any]], *, sealed: bool) -> list[Packet]:
    packets = []
    for message in messages:
        if not isinstance(message, tuple | list) or len(message) != 3:
            raise TypeError("each message must be a tuple (nonce, data, associated_data)")
        packets.append(Packet(*message, sealed=sealed))
        if not isinstance(messages, tuple | list):
            packets[-1].copy_fields()
    return packets


def _staging_for(call: Call, packets: list[Packet]) -> tuple[list[dict[Packet, int]], DeviceBuffer]:
    rows = list(in_rows(packets, call.runner.max_buffer_bytes))
    size = max((sum(packet.size for packet in row) for row in rows), default=TAG_BYTES)
    return rows, call.borrow(size, secret=True, read_back=True)


def _with_right_tags(row: dict[Packet, int], buffer: DeviceBuffer) -> dict[Packet, int]:
    return {
        packet: at
        for packet, at in row.items()
        if buffer.read(TAG_BYTES, at + packet.tag_at) == RIGHT
    }


def _head_for(call: Call, packet: Packet, data: Any, out: Any) -> DeviceBuffer:
    """The packet without its text, in a buffer that is not cached."""
    head = call.borrow(packet.text_at + TAG_BYTES, secret=True)
    packet.write_head(head, 0)
    call.keep((data, out))
    flush(data)
    flush(out)  # a dirty cache line could later overwrite the result
    return head


def _transfer_of(part: str) -> dict[str, str]:
    return {field: f"{part} {field}" for field in ("source", "destination", "row_bytes")}


def _plan_in_parts(call: Call) -> Plan:
    shared = {name: name for name in ("key_slot", "decrypt", "check_only")}
    commands = CommandList()
    for part in _PARTS:
        fields = {field: variable(name) for field, name in (shared | _transfer_of(part)).items()}
        commands.add(Gcm(**fields, resume=part != _PARTS[0]))
    return call.runner.prepare(commands)
