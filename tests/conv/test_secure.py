import dataclasses
import hmac
import itertools

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from numpy.testing import assert_array_equal

from fulgurite import HardwareError, InvalidTag
from fulgurite.drivers.conv import EncryptedFilters, EncryptedTensor
from fulgurite.drivers.conv.cipher import HostKey
from fulgurite.verify.dice import Dice
from fulgurite.verify.engines.conv_layers import layers_answer

KEY = np.random.default_rng(0).bytes(64)


def xts(direction, data, first_sector, sector_size):
    result = b""
    for index, start in enumerate(range(0, len(data), sector_size)):
        tweak = ((first_sector + index) % 2**128).to_bytes(16, "little")
        context = getattr(Cipher(algorithms.AES(KEY), modes.XTS(tweak)), direction)()
        result += context.update(data[start : start + sector_size])
    return result


def opened(stored):
    return xts("decryptor", stored.data, stored.first_sector, stored.sector_size)


def encrypted_filters(layer, **options):
    settings = {name: layer[name] for name in ("bias", "weight_bits", "shift")}
    return EncryptedFilters.encrypt(layer["w"], KEY, **settings, **options)


def found_in(memory, secret):
    """The share of a secret's eight-byte words that lie anywhere in memory."""
    words = np.frombuffer(secret, np.uint8, len(secret) // 8 * 8).reshape(-1, 8)
    telling = words[[len(set(word)) > 5 for word in words.tolist()]].view("<u8")
    assert telling.size
    present = [np.frombuffer(memory, "<u8", len(memory) // 8 - 1, start) for start in range(8)]
    return np.isin(telling, np.unique(present)).mean()


@pytest.mark.parametrize("bits", [16, 8, 4])
def test_ddr_never_holds_a_pixel_a_weight_or_the_key(small_vision, reference, samples, bits):
    """With seven groups of results, the driver packs the filters just as they are stored."""
    data = samples(1000 + bits)
    layer = data.layer((8, 20, 70), 28, 3, bits, padding=1, add=data.tensor(28, 20, 70))
    y = small_vision.conv.conv2d(**layer, key=KEY)
    assert_array_equal(y, reference.conv2d(**layer))
    pooled = small_vision.conv.max_pool2d(y, 2, key=KEY)

    tensors = [layer["x"], layer["add"], y, pooled]
    as_stored = [opened(EncryptedTensor.encrypt(tensor, KEY)) for tensor in tensors]
    as_stored.append(opened(encrypted_filters(layer)))
    as_given = [array.astype("<i2").tobytes() for array in (*tensors, layer["w"][..., ::-1])]
    secrets = b"".join([*as_stored, *as_given, KEY])
    assert found_in(small_vision.device.ddr(), secrets) == 0

    small_vision.conv.conv2d(**layer)  # the same search does find a plain run
    assert found_in(small_vision.device.ddr(), as_stored[-1] + as_stored[2]) > 0.9


@pytest.mark.parametrize("failure", [None, "read", "write"])
def test_the_chip_is_wiped_even_after_a_failure(small_vision, bench, reference, samples, failure):
    layer = samples(1).layer((40, 12, 30), 40, 3, 16, padding=1)
    small_vision.wipe()
    small_vision.device.inject_fault(failure, skip=40)
    if failure:
        with pytest.raises(HardwareError, match="stopped"):
            small_vision.conv.conv2d(**layer, key=KEY)
    else:
        small_vision.conv.conv2d(**layer, key=KEY)
    assert not any(small_vision.dma.read_scratchpad())
    assert bench(small_vision).weight_ram_is_blank()

    assert_array_equal(small_vision.conv.conv2d(**layer), reference.conv2d(**layer))
    assert any(small_vision.dma.read_scratchpad())
    assert not bench(small_vision).weight_ram_is_blank()


def test_layers_chain_without_plaintext_on_the_host(ol, reference, samples):
    data = samples(2)
    first = data.layer((3, 9, 70), 6, 3, 8, padding=1, relu=True)
    second = data.layer((6, 9, 70), 6, 5, 4, padding=2)
    secure = {"key": KEY, "keep_encrypted": True}
    x = EncryptedTensor.encrypt(first["x"], KEY)
    middle = ol.conv.conv2d(x, encrypted_filters(first), padding=1, relu=True, **secure)
    last = ol.conv.conv2d(middle, encrypted_filters(second), padding=2, add=middle, **secure)
    mean = ol.conv.global_avg_pool2d(ol.conv.max_pool2d(last, 2, **secure), **secure)

    expected = reference.conv2d(**first)
    expected = reference.conv2d(**{**second, "x": expected, "add": expected})
    assert_array_equal(last.decrypt(KEY), expected)
    expected = reference.avg_pool2d(reference.max_pool2d(expected, 2, 2), (4, 35), 1)
    assert_array_equal(mean.decrypt(KEY), expected)


def test_no_two_tensors_share_a_tweak(ol):
    x, w = np.zeros((8, 6, 8), np.int16), np.zeros((8, 8, 1, 1), int)
    stored = [EncryptedTensor.encrypt(x, KEY), EncryptedTensor.encrypt(x, KEY)]
    stored += [EncryptedFilters.encrypt(w, KEY), EncryptedFilters.encrypt(w, KEY)]
    stored += [ol.conv.conv2d(stored[0], stored[2], key=KEY, keep_encrypted=True) for _ in range(2)]
    starts = sorted(each.first_sector for each in stored)
    assert min(np.diff(np.array(starts, object))) >= 2**64
    blocks = np.frombuffer(b"".join(each.data for each in stored), "V16")
    assert np.unique(blocks).size == blocks.size


def test_arrays_get_new_tweaks_in_every_call(ol, monkeypatch):
    """Equal plaintext under an equal tweak would show as equal blocks on the bus."""
    x, w = np.zeros((8, 6, 8), np.int16), np.zeros((8, 8, 1, 1), int)
    buffers, new = [], ol.runner.pool.new
    ol.conv.conv2d(x, w + 1, add=x, key=KEY)
    monkeypatch.setattr(ol.runner.pool, "take", lambda *asked: ol.runner.pool.new(*asked))
    monkeypatch.setattr(
        ol.runner.pool, "new", lambda *asked: buffers.append(new(*asked)) or buffers[-1]
    )
    for corner in range(2):
        w[0, 0] = corner
        ol.conv.conv2d(x, w, add=x, key=KEY)
    assert len(buffers) == 8
    blocks = np.frombuffer(b"".join(buffer.memory for buffer in buffers), "V16")
    assert np.unique(blocks).size == blocks.size


def test_cycles_depend_on_neither_data_nor_key(ol, samples):
    counts = set()
    for seed in range(3):
        layer = samples(seed).layer((6, 10, 20), 20, 3, 8, relu=True)
        layer["x"] *= np.int16(seed)
        key = np.random.default_rng(seed).bytes(32)
        y = ol.conv.conv2d(**layer, key=key)
        convolving = ol.last_run.cycles
        ol.conv.avg_pool2d(y, 2, key=key)
        counts.add((convolving, ol.last_run.cycles))
    assert len(counts) == 1


def test_a_wrong_key_raises_before_the_overlay_is_touched(ol):
    x, w = np.ones((4, 3, 3), np.int16), np.ones((4, 4, 1, 1), int)
    result, wrong = ol.conv.conv2d(x, w, key=KEY, keep_encrypted=True), KEY[:-1] + b"?"
    before = ol.device.cycle
    for name, attempt in (
        ("the tensor", lambda: EncryptedTensor.encrypt(x, KEY, first_sector=7).decrypt(wrong)),
        ("the tensor", lambda: result.decrypt(wrong)),
        ("x", lambda: ol.conv.max_pool2d(result, 1, key=wrong)),
        ("add", lambda: ol.conv.conv2d(x, w, add=result, key=wrong)),
        ("w", lambda: ol.conv.conv2d(x, EncryptedFilters.encrypt(w, KEY), key=wrong)),
    ):
        with pytest.raises(InvalidTag, match=f"the key is wrong for {name},"):
            attempt()
    assert ol.device.cycle == before


@pytest.mark.parametrize("change", [{"shape": (3, 1, 2)}, {"first_sector": 8}, {"data": bytes(16)}])
def test_a_changed_field_raises(change):
    stored = EncryptedTensor.encrypt(np.ones((4, 1, 2), np.int16), KEY, first_sector=7)
    with pytest.raises(InvalidTag):
        dataclasses.replace(stored, **change).decrypt(KEY)


@pytest.mark.parametrize("buffer_bytes", [1 << 20, 10_000])
def test_a_kept_result_holds_nothing_of_an_earlier_call(ol, buffer_bytes):
    zeros, kept = np.zeros((8, 33, 33), np.int16), {"key": KEY, "keep_encrypted": True}
    ol.runner.max_buffer_bytes = buffer_bytes
    for job in (
        lambda: ol.conv.conv2d(zeros, np.ones((5, 8, 1, 1), int), **kept),
        lambda: ol.conv.conv2d(zeros[:5], np.ones((5, 1, 3, 3), int), groups=5, **kept),
        lambda: ol.conv.max_pool2d(zeros, 1, **kept),
        lambda: ol.conv.max_pool2d(zeros[:5, :, :32], 1, **kept),
        lambda: ol.conv.global_avg_pool2d(zeros, **kept),
    ):
        ol.dma.write_scratchpad(0, b"\x17" * 1024 * ol.parameters["scratchpad_kib"])
        assert not any(opened(job()))


# The rest read and write the formats from docs/reference/formats.md alone.


@pytest.mark.parametrize(
    ("shape", "run"),
    [((1, 1, 1), 2), ((5, 3, 64), 64), ((6, 2, 131), 44), ((65, 2, 33), 18), ((129, 1, 33), 12)],
)
def test_tensors_are_stored_as_the_manual_says(ol, samples, shape, run):
    x = samples(3).tensor(*shape)
    channels, height, width = shape
    groups, line = -(-channels // 4), -(-width // run) * run
    c, y, column = np.indices(shape)
    places = ((y * groups + c // 4) * line + column) * 4 + c % 4
    plain = samples(4).tensor(height * groups * line * 4)  # what is spare may hold anything
    plain[places] = x
    first = 2**128 - 2  # the numbers wrap
    data = xts("encryptor", plain.astype("<i2").tobytes(), first, 8 * run)
    stored = EncryptedTensor(shape=shape, first_sector=first, data=data)

    same = np.eye(channels, dtype=int)[..., None, None]
    result = ol.conv.conv2d(stored, same, weight_bits=4, key=KEY, keep_encrypted=True)
    for each in (result, EncryptedTensor.encrypt(x, KEY)):
        assert (each.sector_size, len(each.data)) == (8 * run, len(data))
        assert_array_equal(np.frombuffer(opened(each), "<i2")[places], x)


@pytest.mark.parametrize("bits", [16, 8, 4])
def test_filters_are_stored_as_the_manual_says(ol, reference, samples, bits):
    layer = samples(5).layer((6, 4, 5), 35, (2, 3), bits)
    block, nibbles, taps = 128 // bits, bits // 4, 2 * 2 * 3
    w = np.pad(layer["w"], [(0, -35 % block), (0, 2), (0, 0), (0, 0)])
    rows = np.zeros((len(w) // block, 16, 64), np.uint8)
    for (k, c, ky, kx), n in itertools.product(np.ndindex(w.shape), range(nibbles)):
        nibble = (w[k, c, ky, kx] + 2 ** (bits - 1)) >> (bits - 4 - 4 * n) & 15
        place = 32 * (k % 4) + 4 * (k % block // 4 * nibbles + n) + c % 4
        rows[k // block, (c // 4 * 2 + ky) * 3 + kx, place // 2] |= nibble << 4 * (place % 2)
    for k in range(35):
        offset = int(layer["bias"][k] - 32768 * w[k].sum())
        word = offset % 2**56 | int(layer["shift"][k]) << 56
        group = k % block // 4
        rows[k // block, taps + group // 2].view("<u8")[2 * (k % 4) + group % 2] = word

    data = xts("encryptor", rows.tobytes(), 77, 512)
    assert encrypted_filters(layer, first_sector=77).data == data
    stored = EncryptedFilters(shape=(35, 6, 2, 3), weight_bits=bits, first_sector=77, data=data)
    assert_array_equal(ol.conv.conv2d(layer["x"], stored, key=KEY), reference.conv2d(**layer))


@pytest.mark.parametrize("bits", [16, 8, 4])
def test_filters_in_groups_are_stored_as_the_manual_says(samples, bits):
    layer, block = samples(5).layer((21, 4, 5), 70, (2, 3), bits, groups=7), 128 // bits
    firsts = np.arange(70) // 10 * 3
    starts = firsts[::block].repeat(block)[:70] // 4 * 4
    spread = np.zeros((70, max(firsts + 3 - starts), 2, 3), int)
    for k, at in enumerate(firsts - starts):
        spread[k, at : at + 3] = layer["w"][k]
    stored = encrypted_filters(layer, groups=7)
    assert (stored.version, stored.groups, stored.shape) == (2, 7, (70, 3, 2, 3))
    assert opened(stored) == opened(encrypted_filters(layer | {"w": spread}))


@pytest.mark.parametrize("bits", [16, 8, 4])
def test_depthwise_filters_are_stored_as_the_manual_says(samples, bits):
    layer = samples(5).layer((6, 4, 5), 6, (2, 3), bits, groups=6)
    w, nibbles = np.pad(layer["w"], [(0, 2), (0, 0), (0, 0), (0, 0)]).reshape(8, 6), bits // 4
    blocks = np.zeros((2, 512), np.uint8)
    for (k, tap), n, copy in itertools.product(np.ndindex(w.shape), range(nibbles), range(2)):
        nibble = (w[k, tap] + 2 ** (bits - 1)) >> (bits - 4 - 4 * n) & 15
        place = 32 * tap + 16 * copy + 4 * (k % 4) + n
        blocks[k // 4, place // 2] |= nibble << 4 * (place % 2)
    for k, copy in np.ndindex(6, 2):
        word = int(layer["bias"][k] - 32768 * w[k].sum()) % 2**56 | int(layer["shift"][k]) << 56
        blocks[k // 4, 128:].view("<u8")[2 * (k % 4) + copy] = word
    assert opened(encrypted_filters(layer, groups=6)) == blocks.tobytes()


@pytest.mark.parametrize("shape", [(4, 7, 2), (3, 300, 64), (4, 9000, 5)])
@pytest.mark.parametrize("first", [0, 2**64 - 3, 2**128 - 5])
def test_many_sectors_are_each_one_xts_unit(samples, shape, first):
    x = samples(7).tensor(*shape)
    stored = EncryptedTensor.encrypt(x, KEY, first)
    plain = np.frombuffer(opened(stored), "<i2").reshape(shape[1], -1, 4)
    assert_array_equal(plain[:, : shape[2], : shape[0]].transpose(2, 0, 1), x)
    assert_array_equal(stored.decrypt(KEY), x)


def test_tags_are_as_the_manual_says():
    tensor = EncryptedTensor.encrypt(np.ones((3, 4, 5), np.int16), KEY, first_sector=77)
    filters = EncryptedFilters.encrypt(np.ones((1, 2, 3, 4), int), KEY, None, 8, first_sector=9)
    tag_key = hmac.digest(KEY, b"fulgurite-tensor tag", "sha256")
    grouped = EncryptedFilters.encrypt(np.ones((6, 2, 3, 4), int), KEY, first_sector=9, groups=3)
    lines = b"77 3 4 5\n", b"9 1 2 3 4 8\n", b"9 6 2 3 4 16 3\n"
    for stored, line in zip((tensor, filters, grouped), lines, strict=True):
        assert stored.tag == hmac.digest(tag_key, line + stored.data, "sha256").hex()


def test_a_stored_tensor_comes_back_from_its_fields(samples):
    x = samples(6).tensor(3, 4, 5)
    fields = dataclasses.asdict(EncryptedTensor.encrypt(x, KEY))
    fields |= {"shape": list(fields["shape"]), "data": bytearray(fields["data"])}
    assert_array_equal(EncryptedTensor(**fields).decrypt(KEY), x)
    assert "data" not in repr(EncryptedTensor(**fields))


@pytest.mark.parametrize("first", [0, 2**64 - 2, 2**128 - 2])
@pytest.mark.parametrize(
    ("sectors", "blocks"), [(5, 1), (3, 2), (33, 15), (4, 127), (4, 128), (90, 120), (3, 256)]
)
def test_the_hosts_xts_is_that_of_cryptography(first, sectors, blocks):
    plain, size = np.random.default_rng(1).bytes(16 * blocks * sectors), 16 * blocks
    key = HostKey(KEY)
    sealed = key.encrypt(np.frombuffer(plain, np.uint8), first, size)
    assert sealed.tobytes() == xts("encryptor", plain, first, size)
    assert key.decrypt(sealed, first, size).tobytes() == plain


@pytest.mark.parametrize("board", ["pynq-z2", "kv260"])
@pytest.mark.parametrize("bits", [16, 8])
def test_no_later_command_can_tell_a_secure_jobs_secrets(overlay, bench, board, bits):
    """Its biases and gains stay in the scalers' RAMs, which a command loads before it reads."""
    ol = overlay("vision", board)

    def probe(rng):
        """One pixel in any mode, with all its inputs in the scratchpad's first words."""
        flags = "narrow source_paired destination_paired depthwise repeat gains add look_up table"
        fields = {name: int(rng.integers(2)) for name in flags.split()}
        fields["source_paired"] |= fields["depthwise"] & fields["destination_paired"]
        fields["precision"] = 1 if fields["narrow"] else int(rng.integers(3))
        fields |= {"zero": int(rng.integers(2048)), "output_groups": int(rng.integers(1, 17))}
        return {**fields, "destination_group_pitch": 2, "destination_gap": 1}

    def seen_after(secrets, key):
        ol.wipe()
        layers_answer(ol, Dice(0, secrets=secrets), bits, key).call()
        ol.dma.write_scratchpad(0, bytes(range(256)))
        rng, places = np.random.default_rng(0), range(64, 64 + 32 * 200, 32)
        bench(ol).run(*(bench.convolve(**probe(rng), destination=at) for at in places))
        return ol.dma.read_scratchpad(0, 8 * places.stop)

    assert seen_after(1, KEY) == seen_after(2, KEY)
    assert seen_after(1, None) != seen_after(2, None)
