"""The AES blocks' C++, on NIST's vectors and at the edges that their own scripts leave out."""

from random import Random

import pytest
from cryptography_vectors import open_vector_file

from fulgurite.design.blocks import configure_block
from fulgurite.errors import SimulationError
from fulgurite.layouts import ip
from fulgurite.sim.block import NativeBench
from fulgurite.sim.player import play
from fulgurite.verify.blocks import STALLS, run_natively, script_of
from fulgurite.verify.blocks.aes_gcm import Link, failed, framed
from fulgurite.verify.blocks.aes_xts import Disk
from fulgurite.verify.blocks.script import REFUSED, Script

XTS, GCM = configure_block("aes-xts"), configure_block("aes-gcm")
SMALL_GCM = configure_block("aes-gcm", aes_stages=3, longest_bytes=512)  # no beat to spare
LEAST_GCM = configure_block("aes-gcm", aes_stages=1, longest_bytes=16)


def records(name):
    found, decrypt = [], "Decrypt" in name
    with open_vector_file(f"ciphers/AES/{name}", "r") as lines:
        for line in map(str.strip, lines):
            field, _, value = (part.strip() for part in line.partition("="))
            decrypt |= line == "[DECRYPT]"
            if field.upper() == "COUNT":
                found.append({"decrypt": decrypt})
            elif found and line and line[0] not in "[#":
                found[-1][field] = value
    return found


@pytest.mark.parametrize("bits", [128, 256])
def test_xts_gives_nists_answers(bits):
    script, whole = Script(), 0
    for record in records(f"XTS/tweak-dataunitseqno/XTSGenAES{bits}.rsp"):
        if int(record["DataUnitLen"]) % 8 == 0:
            plain, sealed = bytes.fromhex(record["PT"]), bytes.fromhex(record["CT"])
            script.key(bytes.fromhex(record["Key"]))
            script.write(ip.DIRECTION, record["decrypt"])
            script.write(ip.SECTOR_BYTES, len(plain))
            script.write(ip.FIRST_SECTOR, int(record["DataUnitSeqNumber"]))
            script.exchange(*((sealed, plain) if record["decrypt"] else (plain, sealed)))
            whole += 1
    assert whole >= 600 and run_natively(XTS, script) > 0


@pytest.mark.parametrize("name", ["gcmEncryptExtIV192", "gcmDecrypt128", "gcmDecrypt256"])
def test_gcm_gives_nists_answers(name):
    script = Script()
    script.write(ip.DIRECTION, "Decrypt" in name)
    usual = [it for it in records(f"GCM/{name}.rsp") if (len(it["IV"]), len(it["Tag"])) == (24, 32)]
    for record in usual:
        key, nonce, extra = (bytes.fromhex(record[field]) for field in ("Key", "IV", "AAD"))
        sealed = framed(nonce, extra, bytes.fromhex(record["CT"] + record["Tag"]))
        script.key(key)
        if "FAIL" in record:
            script.spoil(sealed, failed(sealed, "tag"))
        else:
            plain = framed(nonce, extra, bytes.fromhex(record["PT"]))
            script.exchange(*((sealed, plain) if record["decrypt"] else (plain, sealed)))
    assert len(usual) == 375 and run_natively(GCM, script) > 0


@pytest.mark.parametrize("block", [configure_block("aes-xts", aes_stages=1), SMALL_GCM, LEAST_GCM])
def test_a_ring_of_few_stages_passes_the_same_script(block):
    for seed, stalls in enumerate(STALLS):
        assert run_natively(block, script_of(block, seed), stalls, seed) > 0


@pytest.mark.parametrize("stalls", [(0, 0), (0, 90), (50, 20)])
@pytest.mark.parametrize("block", [GCM, SMALL_GCM], ids=["default", "small"])
def test_gcm_holds_any_mix_of_right_forged_and_long_packets(block, stalls):
    dice, longest = Random(1), block.parameters["longest_bytes"]
    for decrypt in (False, True):
        link = Link(dice, 16, decrypt)
        for size in [longest, longest, *40 * [0], longest, *range(50), longest]:
            link.exchange(0, size)
        link.fail(link.pair(longest + 1, 0)[0], "length")
        link.fail(link.pair(1, longest - 15)[0], "length")
        link.exchange(longest, 0)
        for _ in range(100):
            packet, result = link.pair(dice.randrange(40), dice.choice([0, dice.randrange(400)]))
            if decrypt and dice.random() < 0.4:
                link.fail(packet[:-1] + bytes([packet[-1] ^ 1]), "tag")
            else:
                link.script.exchange([*packet, *dice.choice([[], [None]])], result)
        assert run_natively(block, link.script, stalls) > 0


@pytest.mark.parametrize("decrypt", [False, True])
def test_gcm_ignores_filling_and_refuses_a_hole(decrypt):
    link = Link(Random(2), 32, decrypt)
    packet, result = link.pair(3, 40)
    link.script.exchange(
        packet[:14] + b"\xff\xff" + packet[16:19] + 13 * b"?" + packet[32:], result
    )
    link.script.spoil([*packet[:40], None, *packet[41:]], failed(packet, "keep"))
    link.script.exchange(packet, result)
    link.script.errors("keep")
    assert run_natively(GCM, link.script) > 0


def test_xts_numbers_run_on_from_one_job_to_the_next():
    disk = Disk(Random(3))
    disk.set_key(bytes(range(32)))
    disk.set_up(16, sectors=3000, step=65535, first=2**128 - 2**31)
    disk.exchange(23)  # a job has 65,536 sectors
    assert run_natively(configure_block("aes-xts", aes_stages=1), disk.script) > 0


def test_xts_steals_at_every_length_and_takes_any_wrong_one():
    disk = Disk(dice := Random(4))
    disk.set_key(dice.randbytes(64))
    for size in range(16, 50):
        disk.set_up(size, decrypt=size % 2 == 0)
        for length in (size - 1, size + 1, size + 16, 1, 1, 1):
            disk.wrong_length(length)
        disk.exchange(40)
    assert run_natively(XTS, disk.script, (5, 60)) > 0


@pytest.mark.parametrize(
    "settings",
    [
        {"size": 2**24 + 16},
        {"size": 32, "sectors": 0},
        {"size": 32, "sectors": 4097},
        {"size": 33, "sectors": 2},
        {"size": 32, "step": 0},
        {"size": 32, "step": 65536},
        {"size": 32, "decrypt": 2},
    ],
)
def test_xts_refuses_a_setting_out_of_range_and_recovers(settings):
    disk = Disk(Random(5))
    disk.set_key(bytes(range(64)))
    disk.set_up(**settings)
    for _ in range(3):
        disk.script.spoil(bytes(32), REFUSED)
    disk.script.errors("settings")
    disk.set_up(32)
    disk.exchange(2)
    assert run_natively(XTS, disk.script, (0, 50)) > 0


def test_half_a_new_key_is_never_used():
    """A key that waits for a packet's end is dropped if the next one is begun."""
    link = Link(Random(6), 16, decrypt=False)
    link.new_key(16, during=link.pair(0, 9000))
    link.script.write(ip.KEY_DATA, 1, after_beats=1)
    link.script.spoil(link.pair(0, 1)[0], REFUSED)
    link.script.errors("key")
    assert run_natively(GCM, link.script) > 0


@pytest.mark.parametrize(("block", "size"), [(XTS, 32), (XTS, 64), (GCM, 16), (GCM, 24), (GCM, 32)])
def test_a_key_that_lacks_a_word_is_no_key(block, size):
    """Zeros would stand in for the word, or for all of a key that is committed twice."""
    words = range(0, size, 4)
    for written in (words[:-1], words[1:], ()):
        whole, refused = Script(), Script()
        whole.key(bytes(range(size)))
        refused.write(ip.KEY_COMMIT, size)
        refused.spoil(bytes(32), REFUSED)
        refused.errors("key")
        part = [f"write {ip.KEY_DATA.offset + at:x} {at + 1:x}" for at in written]
        play([*whole.lines(), *part, *refused.lines()], NativeBench(block))


@pytest.mark.parametrize("block", [XTS, GCM], ids=["xts", "gcm"])
def test_no_offset_shows_a_key(block):
    bench = NativeBench(block)
    script = Script()
    script.key(bytes(range(1, 33)))
    script.write(ip.KEY_DATA, 2**512 - 1)
    play(script.lines(), bench)
    shown = {ip.STATUS.offset: 1} | {it.offset: value for it, value in block.initial.items()}
    offsets = range(0, 256, 4)
    assert [bench.read(at) for at in offsets] == [shown.get(at, 0) for at in offsets]


def test_a_wrong_result_fails_the_script():
    link = Link(Random(7), 16, decrypt=False)
    packet, result = link.pair(0, 20)
    link.script.note("a wrong tag")
    link.script.exchange(packet, result[:-1] + bytes([result[-1] ^ 1]))
    with pytest.raises(SimulationError, match=r"\(a wrong tag\): byte 51 is"):
        run_natively(GCM, link.script)
