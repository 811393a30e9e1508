"""`fulgurite classify`, the trained ResNets, and pictures with several frames."""

import re

import numpy as np
import onnx
import pytest
from PIL import Image

from fulgurite import FulguriteError
from fulgurite.applications import classification
from fulgurite.benchmarks import networks
from fulgurite.cli import main
from fulgurite.images import load_frames
from fulgurite.network import Network
from fulgurite.network.resnet import imagenet_labels, resnet18

RGB = np.random.default_rng(5).integers(256, size=(12, 12, 3), dtype=np.uint8)
NAMES = ["ant", "bee", "crème brûlée", "dog", "eel"]


@pytest.fixture
def folder(tmp_path, models, monkeypatch):
    monkeypatch.chdir(tmp_path)
    onnx.save(models.residual(), "net.onnx")
    Image.fromarray(RGB).save("a.png")
    Image.new("LA", (30, 17), (90, 200)).save("b.png")
    (tmp_path / "names.txt").write_text("\n".join(NAMES), "utf-8")
    return tmp_path


def classify(capsys, *arguments):
    assert main(["classify", *arguments]) == 0
    return capsys.readouterr().out


def test_a_black_picture_is_classified_by_a_grey_model(folder, models, capsys):
    body = "c = Conv(x, w, b) p = GlobalAveragePool(c) y = Flatten(p)"
    constants = {"w": (2, 1, 3, 3), "b": np.log([1.0, 3.0])}
    onnx.save(models.make(body, ["n", 1, 8, 8], constants), "grey.onnx")
    Image.new("L", (8, 8)).save("black.png")
    assert "75.0%  class 1" in classify(capsys, "grey.onnx", "black.png")


def test_an_overlay_without_aes_is_told_of_plain(folder, capsys):
    (folder / "mine.toml").write_text('engines = ["conv"]')
    assert main(["classify", "net.onnx", "a.png", "--overlay", "mine.toml"]) == 1
    assert "no engine aes to encrypt with: add it, or give --plain" in capsys.readouterr().err


def test_prints_what_onnx_runtime_would(folder, models, capsys):
    printed = classify(capsys, "net.onnx", "a.png", "b.png", "--labels", "names.txt", "--top", "2")
    pixels = (RGB / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    [[expected]] = models.oracle("net.onnx", pixels.transpose(2, 0, 1)[None].astype("f4"))
    lines = printed.splitlines()
    assert (lines[0], lines[3], len(lines)) == ("a.png", "b.png", 6)
    for line, index in zip(lines[1:3], np.argsort(-expected), strict=False):
        percent, name = line.split("%")
        assert (float(percent), name.strip()) == (
            pytest.approx(100 * expected[index], abs=0.1),
            NAMES[index],
        )


def test_prints_layers_and_saves_the_network(folder, capsys):
    options = "--bits 4 --bits st*=8 --calibrate b.png a.png --save net.npz"
    printed = classify(capsys, "net.onnx", "a.png", "--layers", *options.split())
    assert re.findall(r"^(\w+) .* chip +\S+ +(\d+) ", printed, re.M) == [
        ("stem", "8"),
        ("inner", "4"),
        ("fc", "4"),
    ]
    assert classify(capsys, "net.npz", "a.png", "--layers") == printed


@pytest.mark.parametrize(
    ("arguments", "calibration", "size"),
    [
        ("net.onnx a.png", True, True),
        ("net.onnx a.png --size 8", True, False),
        ("net.onnx b.png --calibrate a.png", False, True),
        ("net.npz a.png", False, True),
    ],
)
def test_says_which_defaults_bear_on_the_result(
    folder, models, capsys, arguments, calibration, size
):
    Network.from_onnx("net.onnx", 16, models.images(1, 3, 4, 4)).save("net.npz")
    assert main(["classify", *arguments.split()]) == 0
    notes = capsys.readouterr().err
    assert ("calibrated on each picture" in notes, "--size" in notes) == (calibration, size)


@pytest.mark.parametrize("options", ["", "--bits 4", "--bits 4 --calibrate a.png b.png"])
def test_no_picture_bears_on_the_result_of_another(folder, capsys, options):
    Image.fromarray(RGB[:3, :4]).save("thumbnail.png")
    names = "thumbnail.png", "a.png", "a.png", "b.png"
    alone = [classify(capsys, "net.onnx", name, *options.split()) for name in names]
    assert classify(capsys, "net.onnx", *names, *options.split()) == "".join(alone)


@pytest.mark.parametrize(
    ("labels", "names"),
    [("", ("class 1", "class 0")), ("cat", ("cat", "not cat")), ("dog\ncat", ("cat", "dog"))],
)
def test_one_logit_stands_for_two_classes(folder, models, capsys, labels, names):
    body, constants = "f = Flatten(x) y = MatMul(f, w)", {"w": np.full((4, 1), 0.25)}
    onnx.save(models.make(body, [1, 1, 2, 2], constants), "logit.onnx")
    Image.new("L", (2, 2), 255).save("white.png")
    (folder / "two.txt").write_text(labels)
    printed = classify(capsys, "logit.onnx", "white.png", *["--labels", "two.txt"] * bool(labels))
    assert printed == "white.png\n   73.1%  {}\n   26.9%  {}\n".format(*names)  # 1 / (1 + 1 / e)


def test_a_picture_that_cannot_run_is_named(folder, models, capsys):
    body = "c = Conv(x, w) p = GlobalAveragePool(c) y = Flatten(p)"
    onnx.save(models.make(body, ["n", 3, "h", "v"], {"w": (2, 3, 5, 5)}), "wide.onnx")
    Image.fromarray(RGB[:3, :3]).save("tiny.png")
    assert main(["classify", "wide.onnx", "a.png", "tiny.png"]) == 1
    assert "tiny.png: the model cannot run" in capsys.readouterr().err


def test_a_grey_model_of_fixed_size(folder, models, capsys):
    model = models.make("f = Flatten(x) y = MatMul(f, w)", [1, 1, 4, 6], {"w": np.eye(24)})
    onnx.save(model, "grey.onnx")
    Image.fromarray((np.arange(24) == 17).reshape(4, 6).astype(np.uint16) * 65535).save("dot.png")
    assert classify(capsys, "grey.onnx", "dot.png", "--top", "1", "--std", "0.1").endswith(
        "99.9%  class 17\n"
    )


@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", " \n\n"), ("utf-8", "\r")]
)
def test_labels_load_as_people_save_them(folder, capsys, encoding, end):
    (folder / "saved.txt").write_bytes((end.join(NAMES) + end).encode(encoding))
    clean = classify(capsys, "net.onnx", "a.png", "--labels", "names.txt")
    assert classify(capsys, "net.onnx", "a.png", "--labels", "saved.txt") == clean


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent.onnx a.png", "No such file"),
        ("a.png net.onnx", "a.png is not an ONNX model"),
        ("net.onnx a.png names.txt", "names.txt is not a picture"),
        ("net.onnx a.png --bits 7", "16, 8 or 4"),
        ("net.onnx a.png --mean 1,2", "--mean must be"),
        ("net.onnx a.png --std 0", "must not be 0"),
        ("net.onnx a.png --size 0", "--size must be"),
        ("net.onnx a.png --top 0", "--top must be"),
        ("net.onnx a.png --labels a.png", "not text"),
        ("net.onnx a.png --save net.onnx", "never replaced"),
        ("net.onnx a.png --save absent/net.npz", "there is no folder absent"),
        ("maps.onnx a.png", "one score for each class"),
    ],
)
def test_bad_input_is_named(folder, models, capsys, arguments, cause):
    onnx.save(models.make("y = Relu(x)", [1, 3, 4, 4]), "maps.onnx")
    assert main(["classify", *arguments.split()]) == 1
    assert cause in capsys.readouterr().err


def test_frames_come_in_order(tmp_path):
    first, *others = (Image.new("RGB", (3, 2), (shade, 0, 0)) for shade in (10, 120, 250))
    first.save(tmp_path / "film.gif", save_all=True, append_images=others)
    assert [frame[1, 2, 0] for frame in load_frames(tmp_path / "film.gif")] == [10, 120, 250]


@pytest.mark.slow
def test_resnet20_agrees_with_onnx_runtime(ol, models, public_data):
    model, pixels = public_data("cifar10/resnet20.onnx"), public_data("cifar10/test-images.npz")
    images = classification.prepare(np.load(pixels)["images"], 32)
    [expected] = models.oracle(model, images[10:])
    for bits, most in ((16, 0.003), (8, 0.025), (4, 0.12)):
        network = Network.from_onnx(model, bits, images[:10])
        logits = network.emulate(images[10:])
        assert np.linalg.norm(logits - expected) < most * np.linalg.norm(expected)
        assert np.array_equal(network.run(ol, images[10:11], bytes(range(32))), logits[:1])
        assert ol.last_run.doorbells == 1


def test_resnet18_from_the_hub_sees_a_cat(models):
    try:
        model, labels = resnet18(), imagenet_labels()
    except FulguriteError as error:
        pytest.skip(str(error))
    cat = classification.prepare([classification.sample_photographs()["cat"]], 224)
    [best] = classification.best_guesses(models.oracle(model, cat)[0], labels, 1)
    assert best.label in ("tabby", "tiger cat", "Egyptian cat")


def test_the_benchmark_says_what_data_it_lacks(ol, monkeypatch):
    monkeypatch.delenv("FULGURITE_TEST_DATA", raising=False)
    with pytest.raises(FulguriteError, match="set FULGURITE_TEST_DATA"):
        networks.resnet20_agreement(ol)


def test_a_saved_network_for_frames_scales_its_own_pixels(folder, capsys):
    scaling = {"mean": classification.IMAGENET_MEAN, "std": classification.IMAGENET_STD}
    Network.from_onnx("net.onnx", 16, RGB[None], **scaling).save("frames.npz")
    assert classify(capsys, "frames.npz", "a.png") == classify(capsys, "net.onnx", "a.png")
    assert main(["classify", "frames.npz", "a.png", "--mean", "0"]) == 1
    assert "scales its own pixels" in capsys.readouterr().err


def test_activations_may_have_8_bits(folder, capsys):
    printed = classify(capsys, "net.onnx", "a.png", "--activation-bits", "8", "--save", "net.npz")
    assert Network.load("net.npz").activation_bits == 8
    assert printed.split()[2:4] == classify(capsys, "net.onnx", "a.png").split()[2:4]
