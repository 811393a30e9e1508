"""The cascade against ONNX Runtime, and its weights against faces that others have found."""

import hashlib
import hmac
import json
import os
import pickle
import sys

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from PIL import Image
from skimage import data, feature

from fulgurite import MissingToolError
from fulgurite.applications import faces
from fulgurite.applications.faces import boxes, cascade, models, weights
from fulgurite.applications.faces.float_model import in_onnx_runtime
from fulgurite.applications.faces.frames import EncryptedFrame
from fulgurite.drivers.call import Call
from fulgurite.images import load_image, shrink_to


@pytest.fixture(scope="module")
def detector():
    return faces.Detector()


@pytest.fixture(scope="module")
def portrait():
    return shrink_to(data.astronaut()[20:220, 130:320], 80)


@pytest.mark.slow
def test_boxes_agree_with_the_float_model(overlay, detector, portrait, key):
    other = np.dstack([data.camera()[90:250, 170:290][::2, ::2]] * 3)
    frame = np.hstack([portrait, other])
    detection, expected = (
        detector.detect(overlay("vision"), frame, key),
        detector.float_boxes(frame),
    )
    assert len(detection.boxes) == len(expected) == 2
    assert np.allclose(detection.boxes, expected, atol=[0.1] * 4 + [0.001])
    on_chip = [step.name.split()[0] for step in detection.steps if step.cycles]
    assert on_chip == ["P-Net", "R-Net"]


def test_no_dma_buffer_ever_holds_the_frame(overlay, detector, portrait, key, monkeypatch):
    ol, run, seen = overlay("vision"), Call.start, []

    def searched_first(call, *listed):
        seen.append(ol.device.ddr_contains(portrait[40].tobytes()))
        run(call, *listed)

    monkeypatch.setattr(Call, "start", searched_first)
    assert detector.detect(ol, portrait, key).encrypted and not any(seen)
    ol.aes.xts(key).encrypt(portrait.tobytes(), 0)
    assert seen[-1], "the same search finds a frame that is handed over in clear"


@pytest.mark.slow
def test_eight_bit_weights_find_the_same_face(overlay, detector, portrait, key):
    found = faces.Detector(weight_bits=8).detect(overlay("vision"), portrait, key).boxes
    assert len(found) == 1 and faces.overlaps(found, detector.float_boxes(portrait)) > 0.8


def test_the_face_is_where_opencvs_cascade_has_it(detector):
    frame = faces.sample_frame(256)
    (face,) = feature.Cascade(data.lbp_frontal_face_cascade_filename()).detect_multi_scale(
        frame, scale_factor=1.2, step_ratio=1, min_size=(40, 40), max_size=(70, 70)
    )
    theirs = np.array(
        [[face["c"], face["r"], face["c"] + face["width"], face["r"] + face["height"]]]
    )
    assert faces.overlaps(detector.float_boxes(frame), theirs).item() > 0.6


def test_r_net_tells_lfws_faces_from_its_other_crops(detector):
    crops = [Image.fromarray(np.uint8(255 * grey)).convert("RGB") for grey in data.lfw_subset()]
    net = in_onnx_runtime(models.refining_model(weights.load_weights("rnet")))
    logits = net(cascade.as_batch(crop.resize((24, 24)) for crop in crops))[:, :2, 0, 0]
    assert np.mean(logits.argmax(axis=1) == [1] * 100 + [0] * 100) >= 0.98


@pytest.mark.parametrize("frame", [shrink_to(data.coffee(), 96), np.zeros((32, 33, 3), np.uint8)])
def test_a_frame_without_a_face_is_not_kept(overlay, detector, key, tmp_path, frame):
    detection = detector.detect(overlay("vision"), frame, key, tmp_path / "store")
    assert (detection.boxes.shape, detection.encrypted) == ((0, 5), None)
    assert not (tmp_path / "store").exists()


def test_a_stored_frame_is_as_the_manual_says(portrait, key, tmp_path):
    first, second = (EncryptedFrame.encrypt(portrait, key) for _ in range(2))
    assert abs(first.first_sector - second.first_sector) >= 1 << 32
    first.save(tmp_path / "store", key)
    line, _, sectors = (tmp_path / "store").read_bytes().partition(b"\n")
    tweak = (int(json.loads(line)["first_sector"], 16) + 3).to_bytes(16, "little")
    plain = Cipher(algorithms.AES(key), modes.XTS(tweak)).decryptor().update(sectors[1536:2048])
    assert plain == portrait.tobytes()[1536:2048]
    tag_key = hmac.digest(key, b"fulgurite-store tag", "sha256")
    assert sectors[-32:] == hmac.digest(tag_key, line + b"\n" + sectors[:-32], "sha256")


@pytest.mark.slow
def test_the_commands_store_a_photograph_and_give_it_back(
    detector, portrait, command, key_file, tmp_path
):
    photo, store, picture, back = (tmp_path / n for n in ("a.png", "a.store", "b.png", "c.png"))
    Image.fromarray(portrait).resize((304, 320)).save(photo)
    kept = ("--store", store, "--key-file", key_file)
    code, printed = command("faces", photo, "--size", 80, *kept, "--picture", picture)
    assert code == 0 and printed.count("face at") == 1 and picture.exists()
    assert command("decrypt", store, back, "--key-file", key_file)[0] == 0
    assert np.array_equal(load_image(back), load_image(photo))

    key_file.write_bytes(bytes(range(1, 33)))
    back.unlink()
    code, printed = command("decrypt", store, back, "--key-file", key_file)
    assert code == 1 and "the key is wrong" in printed and not back.exists()


def test_bad_frames_are_refused(detector):
    for frame, error, message in (
        (np.zeros((40, 40, 3)), TypeError, "uint8"),
        (np.zeros((40, 40), np.uint8), ValueError, "RGB"),
        (np.zeros((9, 40, 3), np.uint8), ValueError, "cannot hold a face"),
        (np.zeros((3000, 3000, 3), np.uint8), ValueError, "shrink the frame"),
    ):
        with pytest.raises(error, match=message):
            detector.float_boxes(frame)


def test_suppression_keeps_the_likeliest_of_each_cluster():
    found = np.array([[0, 0, 10, 10, 0.7], [1, 0, 11, 10, 0.9], [3, 3, 6, 6, 0.8]])
    assert boxes.overlaps(found[:1], found[1:]).tolist() == [[90 / 110, 0.09]]
    assert boxes.best(found, 0.5)[:, 4].tolist() == [0.9, 0.8]
    assert boxes.best(found, 0.5, of_smaller=True)[:, 4].tolist() == [0.9]


def test_the_weights_are_facenet_pytorchs_to_the_bit():
    """The digest is of pnet.pt and rnet.pt in its release 2.6.0."""
    named = (sorted(weights.load_weights(network).items()) for network in ("pnet", "rnet"))
    content = b"".join(name.encode() + array.tobytes() for each in named for name, array in each)
    assert hashlib.sha256(content).hexdigest()[:32] == "f99b77f93229f569ba4f514b5605733b"


def test_a_users_folder_takes_the_place_of_the_package(detector, portrait, tmp_path):
    np.savez(tmp_path / "pnet.npz", **weights.load_weights("pnet"))
    with pytest.raises(ValueError, match=r"neither rnet\.pt nor rnet\.npz"):
        faces.Detector(tmp_path)
    np.savez(tmp_path / "rnet.npz", **weights.load_weights("rnet"))
    assert np.array_equal(
        faces.Detector(tmp_path).float_boxes(portrait), detector.float_boxes(portrait)
    )
    np.savez(tmp_path / "rnet.npz", **weights.load_weights("pnet"))
    with pytest.raises(ValueError, match=r"rnet needs finite weights conv1\.weight"):
        faces.Detector(tmp_path)


def test_weights_that_unpack_to_too_much_are_refused(tmp_path):
    np.savez_compressed(tmp_path / "pnet.npz", zeros=np.zeros(17 << 20, np.uint8))
    with pytest.raises(ValueError, match="unpacks to more than"):
        weights.load_weights("pnet", tmp_path)


def test_pytorch_reads_tensors_and_runs_nothing_else(tmp_path):
    torch = pytest.importorskip("torch", reason="the torch extra is not installed")
    torch.save({"w": torch.arange(3.0)}, tmp_path / "pnet.pt")
    assert weights.load_weights("pnet", tmp_path)["w"].tolist() == [0, 1, 2]

    class Maker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    (tmp_path / "pnet.pt").write_bytes(pickle.dumps(Maker()))
    with pytest.raises(ValueError, match="not only tensors"):
        weights.load_weights("pnet", tmp_path)
    assert not (tmp_path / "made").exists()


def test_a_missing_package_is_named(tmp_path, monkeypatch):
    (tmp_path / "pnet.pt").touch()
    for package, folder in (("mtcnn", None), ("torch", tmp_path)):
        monkeypatch.setitem(sys.modules, package, None)
        with pytest.raises(MissingToolError, match=package):
            weights.load_weights("pnet", folder)
