"""Frames through the overlay and real SEAL, against NumPy on the plain frames."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

pytest.importorskip("seal", reason="seal-python is not installed")

from fulgurite.applications import video
from fulgurite.applications.video.packing import pack, unpack
from fulgurite.drivers.ckks.seal.framing import uncompressed


def noise(*shape):
    """Random frames, with the largest change that a pixel can make."""
    clip = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    clip[0, 0], clip[-1, 0] = 0, 255
    return clip


@given(st.binary(min_size=1, max_size=64), st.sampled_from([8, 27, 30]))
def test_a_slot_holds_the_next_bits_of_the_frame(data, bits):
    slots = pack(np.frombuffer(data, np.uint8), bits)
    number = 0
    for slot in slots:
        number = number << bits | int((slot + 1) * 2 ** (bits - 1))
    assert number == int.from_bytes(data, "big") << -8 * len(data) % bits
    assert unpack(slots + 0.4 / 2 ** (bits - 1), bits, len(data)).tobytes() == data


@pytest.mark.parametrize(("key", "gain"), [("public", 2), ("secret", 4)])
def test_seal_finds_the_exact_motion_in_few_bytes_and_without_the_secret(overlay, key, gain):
    ol, clip = overlay("ckks30"), noise(3, 33, 64)
    clip[1], clip[2, 1:] = 255, clip[0, 1:]  # also a whole frame at the limit, and no change
    clip[0, :32], clip[2, :8] = 0, 255
    viewer = video.Viewer(ol)
    exchange = video.exchange(video.Camera(ol, key=getattr(viewer, key)), clip, viewer)
    assert np.array_equal(exchange.answers, np.diff(clip.astype(int), axis=0) ** 2)
    assert (exchange.exact_share, exchange.rates.ciphertexts) == (1, 2)
    assert max(map(len, exchange.last_sent)) < 2 * 3 * 4096 * 8 / gain
    secret = viewer.secret.residues[0, :4].tobytes()
    assert secret in uncompressed(viewer.secret.to_seal(), 1 << 20)
    for data in (*viewer.public_files(), *exchange.last_sent):
        assert secret not in uncompressed(data, 1 << 20)


def test_a_camera_encrypts_under_the_public_key_over_the_primes_it_is_given(overlay):
    camera = video.Camera(overlay("ckks30"), primes=3)
    assert camera.key is camera.viewer.public
    exchange = video.exchange(camera, noise(2, 4, 4))
    assert len(camera.context.ciphertext_from_seal(exchange.last_sent[0]).primes) == 3
    assert exchange.exact_share == 1


def test_rises_worked_example_comes_back_exact(overlay):
    ol, clip = overlay("ckks30"), noise(1, 120, 160)
    camera = video.Camera(ol, "rise")
    exchange = video.exchange(camera, clip)
    rates = exchange.rates
    assert np.array_equal(exchange.answers, clip)
    assert (rates.ciphertexts, rates.least_bytes) == (3, 270 * 1024)  # as in RISE
    assert rates.link(100, least=True) == pytest.approx(45.2, abs=0.1)
    camera.encrypt(clip[0, 0])
    assert 2.8 * ol.last_run.cycles < rates.cycles < 3 * ol.last_run.cycles
    assert 0 < rates.together <= rates.overlay == 1e8 / rates.cycles


def test_one_prime_keeps_a_pixel_a_slot_and_refuses_rises_packing(overlay):
    clip = noise(1, 27, 64)
    assert video.exchange(video.Camera(overlay("ckks30"), "pixel", 1024), clip).exact_share == 1
    with pytest.raises(ValueError, match="rise packing cannot come back right at degree 1024"):
        video.Camera(overlay("ckks30"), "rise", 1024)


def test_an_answer_that_would_show_its_noise_is_refused(overlay):
    camera, frame = video.Camera(overlay("ckks30")), np.full((32, 64), 128, np.uint8)
    (sent,) = camera.encrypt(frame)  # its slots are zero, so nothing but noise is magnified
    assert np.array_equal(camera.viewer.decrypt_frame([sent], frame.shape), frame)
    magnified = dataclasses.replace(camera.context.ciphertext_from_seal(sent), scale=2.0**16)
    for decrypt in (camera.viewer.decrypt_frame, camera.viewer.decrypt_motion):
        with pytest.raises(ValueError, match="not whole numbers"):
            decrypt([magnified.to_seal()], frame.shape)
        with pytest.raises(ValueError, match="takes 1 ciphertexts, not 2"):
            decrypt([sent, sent], frame.shape)
    with pytest.raises(ValueError, match="secret key is not its own"):
        video.Viewer(overlay("ckks30")).decrypt_frame([sent], frame.shape)


def test_bad_arguments_are_named(overlay):
    ol = overlay("ckks30")
    camera = video.Camera(ol)
    for call, error, message in (
        (lambda: video.Camera(ol, "tight"), ValueError, "unknown packing"),
        (lambda: video.Camera(ol, degree=2048), ValueError, "degree must be"),
        (lambda: video.exchange(camera, noise(1, 4, 4)), ValueError, "2 or more"),
        (lambda: video.Camera(ol, primes=1), ValueError, "no room for the noise"),
        (lambda: video.Camera(ol, key=camera.key).viewer, ValueError, "was given its key"),
        (lambda: camera.encrypt(np.zeros((4, 4))), TypeError, "uint8"),
        (lambda: video.generated_clip("vga"), ValueError, "unknown size"),
        (lambda: video.Server(camera.context.to_seal()).motion([], []), ValueError, "key"),
    ):
        with pytest.raises(error, match=message):
            call()


def test_the_command_takes_an_animation(command, tmp_path):
    first, *others = (Image.new("L", (50, 70), grey) for grey in (10, 90, 200))
    first.save(tmp_path / "a.gif", save_all=True, append_images=others)
    clip = video.read_clip([tmp_path / "a.gif"] * 2, "QVGA", frames=4)
    assert clip.shape == (4, 240, 320) and clip[:, 9, 9].tolist() == [10, 90, 200, 10]

    options = ("--packing", "rise", "--secret-key", "--frames", 1, "--picture", tmp_path / "a.png")
    code, printed = command("video", tmp_path / "a.gif", *options)
    assert code == 0 and "100.000% of the pixels" in printed and "generated" not in printed
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
