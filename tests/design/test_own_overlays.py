"""A user's own overlay file and board folder."""

import hashlib
import json
import os
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import correlate2d

import fulgurite
from fulgurite import overlay as loading
from fulgurite._util import paths  # noqa: PLC2701
from fulgurite.cli import main
from fulgurite.design import bitstreams
from fulgurite.design.boards import read_board
from fulgurite.design.engines import built_in
from fulgurite.design.overlays import configure
from fulgurite.flows.programs import FOR_FLATTENING
from fulgurite.layouts.generate import generated_files
from fulgurite.sim.top import top_header
from fulgurite.verify.random_calls import sites

GUIDE = (paths.ROOT / "docs" / "guides" / "make-your-own-overlay.md").read_text()
FILES = dict(re.findall(r"^`(\S+)`\n\n```\w+\n(.*?)^```$", GUIDE, re.DOTALL | re.MULTILINE))
OVERLAY, BOARD = FILES["camera/overlay.toml"], FILES["carrier/board.toml"]
COMMANDS = {
    line.split()[0]: shlex.split(line) for line in re.findall(r"^fulgurite (.*)", GUIDE, re.M)
}


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


@pytest.fixture(autouse=True)
def _the_guides_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FULGURITE_BITSTREAMS", raising=False)
    for name, text in FILES.items():
        write(name, text)


def name_of(overlay="camera", board="carrier"):
    return bitstreams.stem(configure(overlay, board), {})


@pytest.mark.slow
def test_the_guide_runs_a_mix_that_we_do_not_ship(capfd):
    exec(FILES["try_it.py"], {})
    blurred = correlate2d(np.arange(64).reshape(8, 8), np.ones((3, 3)), "valid").astype(np.int16)
    assert capfd.readouterr().out == f"81 {hashlib.sha3_256(blurred).hexdigest()[:16]}\n"

    assert main(COMMANDS["hash"]) == 0
    assert hashlib.sha3_256(FILES["try_it.py"].encode()).hexdigest() in capfd.readouterr().out
    assert main([*COMMANDS["selftest"], "--board", "carrier"]) == 0
    report = Path("fulgurite-selftest.json").read_text()
    assert json.loads(report)["overlays"][0]["engines"] == ["conv", "keccak"]
    assert not re.search("camera|carrier", report)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "printed"),
    [
        ("campaign --overlay camera --calls 4", "Every call agreed"),
        ("tax sha3 --overlay camera --sizes 16 --repeats 1", "on camera for carrier"),
        ("sweep camera --over latency=8 --work sha3 --cycles-only --jobs 1", "camera for carrier"),
    ],
)
def test_commands_run_it_on_a_users_board(command, printed, capsys):
    assert main([*command.split(), "--board", "carrier"]) == 0
    assert printed in capsys.readouterr().out


def test_the_guide_sees_whether_it_fits(capsys):
    assert main(COMMANDS["fit"]) == 0
    assert "camera should fit pynq-z2." in capsys.readouterr().out
    assert main([*COMMANDS["fit"], "--set", "scratchpad_kib=512"]) == 1
    quoted = re.search(r"```text\n(.*?)\n```", GUIDE, re.DOTALL)[1]
    assert quoted.replace("\n", " ") in capsys.readouterr().out


@pytest.mark.slow
def test_the_guide_writes_a_build_folder(needs):
    needs(*FOR_FLATTENING)
    assert main([*COMMANDS["bitstream"], "--tool", "vitis"]) == 0
    settings = Path("build", "carrier", name_of(), "settings.tcl").read_text()
    assert "variable part xc7z020clg484-1\n" in settings


@pytest.mark.parametrize(
    "command", ["demo", "xts encrypt try_it.py sealed --key-file key", "tax aes"]
)
def test_a_command_names_the_engine_that_an_overlay_lacks(command, capsys):
    write("key", os.urandom(32))
    assert main([*command.split(), "--overlay", "camera"]) == 1
    assert re.search("needs the engine aes, but .* has conv, k|job 'aes'", capsys.readouterr().err)


def test_a_file_its_folder_and_a_path_are_one_design(monkeypatch):
    design = configure("camera/overlay.toml", "carrier/board.toml")
    assert (design.name, design.board.name) == ("camera", "carrier")
    assert configure(Path("camera"), Path("carrier")) == configure("camera/", "./carrier") == design
    monkeypatch.chdir("/")
    assert configure(design.spec, design.board.spec) == design


def test_our_files_by_their_paths_are_ours_and_a_copy_has_the_same_hardware():
    ours = configure("vision", "kv260")
    assert configure(paths.OVERLAYS / "vision", paths.BOARDS / "kv260") == ours
    shutil.copytree(paths.OVERLAYS / "vision", "vision")
    copy = configure("./vision", shutil.copytree(paths.BOARDS / "kv260", "mine"))
    assert copy.own and not configure("vision").own
    assert top_header(copy.netlist) == top_header(ours.netlist)


def test_a_users_board_takes_the_sizes_of_the_nearest_of_ours():
    assert configure("vision", "carrier").parameters == configure("vision", "pynq-z2").parameters
    write("big/board.toml", BOARD.replace('"xc7"', '"xcup"'))
    assert configure("ckks30", "big").parameters == configure("ckks30", "ultra96-v2").parameters
    with pytest.raises(ValueError, match="full has no size for carrier, only for kv260"):
        configure("full", "carrier")
    assert sites(["full", "camera"], ["carrier"]) == [("camera", "carrier")]

    write("sized.toml", f"{OVERLAY}[boards.pynq-z2]\n[boards.Carrier]\nconv_pixels = 2\n")
    assert configure("sized.toml", "carrier").parameters["conv_pixels"] == 2
    with pytest.raises(ValueError, match=r"no size for big, .* add a line \[boards\.big\]"):
        configure("sized.toml", "big")


def test_every_engine_has_a_default_size_and_comes_after_those_that_it_needs():
    design = configure(write("all.toml", f"engines = {sorted(built_in())}"))
    assert design.engines.index("ntt") < design.engines.index("ckks")
    formats = (paths.ROOT / "docs" / "reference" / "formats.md").read_text()
    defaults = {
        name: n for name, n in design.parameters.items() if name not in ("core", "bus_bits")
    }
    assert [name for name, n in defaults.items() if f"`{name}` {n}" not in formats] == []


def test_engines_folders_are_found_from_the_file_even_below_a_plus(guide):
    guide()
    for path, text in generated_files(Path("invert").resolve()).items():
        path.write_text(text)
    write("c++/overlay.toml", r"engines = ['engines\invert']")
    shutil.move("invert", "c++/engines/invert")
    design = configure("c++")
    assert design.engines == ("invert",)
    assert configure(design.spec).netlist == design.netlist
    assert configure("camera+c++/engines/invert").engines == ("conv", "keccak", "invert")

    before = name_of("c++")
    with Path("c++/engines/invert/__init__.py").open("a") as file:
        file.write("# The Python is no part of the hardware.\n")
    assert name_of("c++") == before
    header = Path("c++/engines/invert/inverter.hpp")
    header.write_text(header.read_text().replace("~", "+"))
    assert name_of("c++") != before


@pytest.mark.parametrize(
    ("other", "asking", "cause"),
    [
        ("conv", "socket.scratchpad_lines({}, 'a.b')", "by lines, but conv and rival both do"),
        ("keccak", "socket.dma_channel('a.b')", "of its own, but keccak and rival each ask"),
        ("aes", "socket.cipher('a.b', 'a.c')", "aes and rival cannot share the DMA's cipher"),
    ],
)
def test_engines_that_cannot_share_a_port_are_named(other, asking, cause):
    declaration = f"ENGINE = Engine(wire=lambda socket: {asking}, driver=None)"
    write("rival/__init__.py", f"from fulgurite.design import Engine\n{declaration}")
    with pytest.raises(ValueError, match=rf"mix\.toml, .*{cause}"):
        configure(write("mix.toml", f"engines = ['{other}', 'rival']"))


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("camera/overlay.toml", OVERLAY.replace("= 40", "= 48")),
        ("camera/overlay.toml", OVERLAY.replace(', "keccak"', "")),
        ("carrier/board.toml", BOARD.replace("clg484", "clg400")),
        ("carrier/board.toml", BOARD.replace("= 1000", "= 1200")),
        ("carrier/board.toml", BOARD.replace("HA-15E", "HA-125")),
        ("carrier/board.xdc", "set_property PACKAGE_PIN A12 [get_ports fan]"),
    ],
)
def test_other_hardware_of_the_same_name_never_gets_the_bitstream(file, text):
    for suffix in ("bit", "hwh"):
        for stem in (name_of(), "camera"):
            write(f"bitstreams/carrier/{stem}.{suffix}", "")
    built = bitstreams.find(configure("camera", "carrier"), {})
    shutil.copy("camera/overlay.toml", "renamed.toml")
    assert bitstreams.find(configure("renamed.toml", shutil.copytree("carrier", "b")), {}) == built
    write(file, text)
    with pytest.raises(fulgurite.FulguriteError, match=r"bitstream \S+overlay.toml --board \S+"):
        bitstreams.find(configure("camera", "carrier"), {})


def test_on_a_board_of_ours_a_folder_must_name_its_part(monkeypatch):
    monkeypatch.setattr(loading, "running_board", lambda: "pynq-z2")
    with pytest.raises(ValueError, match="this board is a pynq-z2, not a carrier"):
        fulgurite.load("camera", board="carrier")
    write("carrier/board.toml", BOARD.replace("clg484", "clg400"))
    with pytest.raises(fulgurite.FulguriteError, match=f"no bitstream at .*carrier/{name_of()}"):
        fulgurite.load(Path("camera"), board=Path("carrier"))


def test_files_as_windows_saves_them_and_people_type_them_are_the_same():
    write("carrier/board.tcl", script := "proc add_board_parts {} {\n}\n")
    expected = configure("camera", "carrier").parameters, name_of()
    typed = {
        "camera/overlay.toml": OVERLAY.upper().replace("CONV_", "Conv-"),
        "carrier/board.toml": BOARD.replace("family", "Family")
        .replace('"xc7"', '"XC7"')
        .replace("16 HA", "16\N{NO-BREAK SPACE}HA"),
        "carrier/board.tcl": script,
    }
    for name, text in typed.items():
        Path(name).unlink()
        write(Path(name).with_name(Path(name).name.title()), "\ufeff" + text.replace("\n", "\r\n"))
    assert (configure("camera", "carrier").parameters, name_of()) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (OVERLAY.encode("utf-16"), "text in UTF-8: save it as that"),
        (OVERLAY.replace('"conv"', "conv"), r"not TOML, at `engines`: .*line 1.*text needs quotes"),
        (OVERLAY.replace('"conv"', "“conv”"), "at `engines`: .*a left double quotation mark"),
        (OVERLAY.replace("dsps =", "dsps:"), r"not TOML, at `conv_dsps`"),
        (OVERLAY + "conv_dsps = 8\n", r"not TOML, at `conv_dsps`"),
        (OVERLAY + "Conv-DSPs = 8\n", "`parameters.conv_dsps` is given twice"),
        ('engines = "conv"', "`engines` is not a list: it is the text 'conv'"),
        ("engines = [1]", "`engines` must list names in quotes"),
        ('engine = ["conv"]', "`engine` is not a key .*did you mean `engines`"),
        ('[parameters]\nengines = ["conv"]', r"`engines` is missing: it stands under \[parameters"),
        (OVERLAY.replace("keccak", "kecak"), "has 'kecak', .*did you mean `keccak`"),
        (OVERLAY.replace("keccak", "conv"), "`engines` has conv twice"),
        (OVERLAY.replace("keccak", "ckks"), "`engines` has ckks, which needs ntt too"),
        (OVERLAY.replace("keccak", "../carrier"), "`engines` has .* not an engine's folder"),
        (OVERLAY.replace("[parameters]", ""), r"`conv_pixels` belongs under a line \[parameters"),
        (OVERLAY.replace("pixels", "pixel"), "`parameters.conv_pixel` .*you mean `conv_pixels`"),
        (OVERLAY + "aes_stages = 7", "`parameters.aes_stages` is a parameter of aes, which is not"),
        (OVERLAY + "[boards.pynq-z2]\n[boards.kv260]\nlanes = 2", "`boards.kv260.lanes` is not a"),
        (
            OVERLAY.replace("40", '"40"'),
            "`parameters.conv_dsps` is not a whole number: .*text '40'",
        ),
        (OVERLAY.replace("40", "-8"), "`parameters.conv_dsps` must not be negative"),
        (OVERLAY + "core = true", "`parameters.core` is not a whole number: .* write 1"),
        (OVERLAY.replace("= 1", "= 12"), "conv_pixels must be 1 to 9, not 12"),
    ],
)
def test_a_mistake_in_an_overlay_is_named(text, cause):
    with pytest.raises(ValueError, match=rf"camera/overlay\.toml.*{cause}"):
        configure(write("camera/overlay.toml", text))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("part =", "#", "`part` is missing"),
        ('"xc7"', '"zynq"', "`family` must be xc7 or xcup, not the text 'zynq'"),
        ("= 100\n", "= 100e6\n", "`clock_mhz` must be from 1 to 250 MHz"),
        ("= 100\n", "= nan\n", "`clock_mhz` must be from 1 to 250 MHz"),
        ("= 100\n", "= 10\n", "`clock_mhz` cannot be made from `pll_mhz`"),
        ("53200", "53,200", "not TOML, at `lut`"),
        ("53200", "53.200", "`capacity.lut` is not a whole number"),
        ("bram36", "bram", "`capacity.bram` is not a resource; did you mean `bram36`"),
        ("family", "control_address = 0xA0000000\nfamily", "`control_address` .* 0x40000000 to"),
        ("family", 'processing_system = "zynq"\nfamily', "`processing_system` is not this family"),
        ("PCW_", "", "`preset.UIPARAM_DDR_PARTNO` is no setting of the processor"),
    ],
)
def test_a_mistake_in_a_board_is_named(old, new, cause):
    with pytest.raises(ValueError, match=rf"carrier/board\.toml.*{cause}"):
        read_board(write("carrier/board.toml", BOARD.replace(old, new)))


def test_a_wrong_path_is_named_and_a_wrong_file_is_not_quoted():
    with pytest.raises(ValueError, match=r"'camera/overlay\.tom': there is no such file"):
        configure("camera/overlay.tom")
    with pytest.raises(ValueError, match=r"camera has no board\.toml"):
        configure("camera", "camera")
    with pytest.raises(ValueError, match="is not TOML") as refusal:
        configure(write("key", "c2VjcmV0c2VjcmV0c2VjcmV0c2VjcmV0c2VjcmV0c2U=\n"))
    assert "c2Vj" not in str(refusal.value)
