"""The kernels on beats with TLAST and TKEEP: a plain struct, and AMD's own ap_axiu."""

import hashlib
import os
import subprocess
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from fulgurite._util.paths import include_dir  # noqa: PLC2701
from fulgurite._util.tools import COMPILER  # noqa: PLC2701
from fulgurite.verify import oracles

SOURCE = Path(__file__).with_name("packets.cpp")
DATA = np.random.default_rng(0).bytes(1024)
KEY = DATA[-32:]


def lines(stream, packets, width):
    for packet in packets:
        for at in range(0, max(len(packet), 1), width):
            part = packet[at : at + width]
            high, low = divmod(int.from_bytes(part.ljust(width, b"\xa5"), "little"), 1 << 64)
            yield f"{stream} {int(at + width >= len(packet))} {(1 << len(part)) - 1} {low} {high}\n"


@pytest.fixture(scope="module", params=["plain", "amd"])
def call(request, tmp_path_factory):
    """Gives the call's result, the beats that it left, and the packets that it wrote."""
    flags, root = [], os.environ.get("XILINX_HLS", "")
    if request.param == "amd":
        if not (root and Path(root, "include/ap_axi_sdata.h").exists()):
            pytest.skip("XILINX_HLS does not name a folder with include/ap_axi_sdata.h")
        flags = ["-isystem", f"{root}/include", "-pthread"]
    program = tmp_path_factory.mktemp("packets") / "packets"
    build = [COMPILER.require(), "-std=c++14", "-Wall", "-Wextra", "-Werror", *flags]
    subprocess.run([*build, "-I", include_dir(), SOURCE, "-o", program], check=True, timeout=300)

    def run(kernel, numbers, packets, first=(), add=(), width=8, raw=""):
        beats = [*lines("first", first, 8), *lines("in", packets, width), *lines("add", add, 8)]
        command = [program, kernel, *map(str, numbers)]
        text = subprocess.check_output(command, input="".join(beats) + raw, text=True, timeout=60)
        head, *rest = map(str.split, text.splitlines())
        written = [b""]
        for _, last, keep, low, high in (beat for beat in rest if beat[:1] == ["out"]):
            data = (int(high) << 64 | int(low)).to_bytes(width, "little")
            written[-1] += bytes(byte for i, byte in enumerate(data) if int(keep) >> i & 1)
            written += [b""] * int(last)
        assert written.pop() == b"", "the last beat has TLAST"
        return head[0] == "1", int(head[1]), written

    return run


def cut(data, *sizes):
    ends = np.cumsum([0, *sizes])
    return [data[start:end] for start, end in pairwise(ends)]


@pytest.mark.parametrize("width", [8, 16])
@pytest.mark.parametrize(
    ("size", "packets"),
    [(32, [96]), (32, [32, 64]), *((size, [size] * 3) for size in (16, 17, 24, 25, 47))],
)
def test_xts_ends_its_packets_where_the_input_does(call, width, size, packets):
    sealed = oracles.xts_encrypt(KEY, DATA[: 3 * size], 0, size)
    result = call(f"xts{width}", [size, 3], cut(DATA, *packets), [KEY], width=width)
    assert result == (True, 0, cut(sealed, *packets))


@pytest.mark.parametrize(("size", "sent"), [(32, 8), (32, 31), (32, 33), (32, 80), (17, 24)])
def test_a_sector_of_the_wrong_length_leaves_the_next_packet(call, size, sent):
    done, left, written = call("xts8", [size, 1], cut(DATA, sent, 40), [KEY])
    assert (done, left, list(map(len, written))) == (False, 5, [size])


def test_a_short_packet_ends_the_call(call):
    done, left, written = call("xts8", [32, 4], cut(DATA, 40, 128), [KEY])
    assert (done, left, list(map(len, written))) == (False, 16, [64])


@pytest.mark.parametrize("key", [KEY[:8], KEY[:31], KEY + KEY])
def test_a_key_of_the_wrong_length_encrypts_nothing(call, key):
    assert call("xts8", [16, 1], [DATA[:16]], [key]) == (False, 2, [])


@pytest.mark.parametrize("size", [0, 1, 8, 135, 136, 137, 272, 300])
def test_a_message_is_as_long_as_its_packet(call, size):
    digest = hashlib.shake_256(DATA[:size]).digest(141)
    assert call("any", [141], cut(DATA, size, 8)) == (True, 1, [digest])
    packets = cut(DATA, size, 8) if size else [DATA[:8]]
    assert call("sized", [size, 141], packets) == (True, 1, [digest])


def test_a_message_of_another_length_or_with_a_hole_is_refused(call):
    for sent in (8, 19, 21, 200):
        assert call("sized", [20, 8], cut(DATA, sent, 8))[:2] == (False, 1)
    for beats in ("in 0 15 1 0\nin 1 255 2 0\n", "in 1 5 1 0\n"):
        assert call("any", [8], [], raw=beats)[:2] == (False, 0)


def test_conv2d_marks_an_images_end_though_its_last_row_is_unused(call):
    rng = np.random.default_rng(1)
    x, w, add = (rng.integers(-99, 99, s) for s in ((3, 4, 5, 4), (4, 4, 2, 2), (3, 4, 2, 2)))
    y = np.array([oracles.conv2d(x[i], w, stride=2, add=add[i]) for i in range(3)])

    def packed(tensor):
        return np.moveaxis(tensor, -3, -1).astype("<i2").tobytes()

    all_filters, all_residuals = b"".join(bytes(8) + packed(f) for f in w), packed(add)

    def run(images, filters=all_filters, residuals=all_residuals):
        return call("conv2d", [5, 4, 3], images, [filters], [residuals])

    assert run(cut(packed(x), 160, 320)) == (True, 0, cut(packed(y), 32, 64))
    assert run(cut(packed(x), 152, 320))[:2] == (False, 40)
    assert run([packed(x)], residuals=packed(add)[:40])[:2] == (False, 0)
    assert run([packed(x)], filters=bytes(152)) == (False, 72, [])


def test_the_ntt_keeps_its_packets(call):
    a = np.random.default_rng(2).integers(7681, size=(3, 256)).astype("<u4")
    values = np.array([oracles.ntt(row, 7681) for row in a], "<u4").tobytes()
    result = call("ntt", [7681, 3], cut(a.tobytes(), 2048, 1024), width=4)
    assert result == (True, 0, cut(values, 2048, 1024))
    done, left, written = call("ntt", [7681, 3], cut(a.tobytes(), 1000, 1024), width=4)
    assert (done, left, list(map(len, written))) == (False, 256, [1024])
