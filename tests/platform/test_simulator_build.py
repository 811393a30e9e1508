"""A cache that two machines share never hands one of them code that it cannot run, or old code."""

import pytest

from fulgurite.design.overlays import configure
from fulgurite.sim import build
from fulgurite.sim.headers import included_files


@pytest.fixture
def built_on(monkeypatch, tmp_path):
    """The library's path and the compiler's arguments, on a processor with those flags."""
    commands = []

    def cached(_, key, compile_into):
        compile_into(tmp_path)
        return tmp_path / key

    monkeypatch.setattr(build, "cached", cached)
    monkeypatch.setattr(build.tools, "run", lambda command, **_: commands.append(command))

    def on(flags):
        info = tmp_path / f"cpuinfo{len(commands)}"
        if flags is not None:
            info.write_text(f"flags\t\t: {flags}\n")
        monkeypatch.setattr(build.paths, "CPU_INFO", info)
        return build.build_native(configure("crypto")), commands[-1]

    return on


@pytest.mark.parametrize("flags", ["sse2 avx", "fp asimd", None])
def test_avx2_is_used_only_where_the_processor_lists_it(built_on, flags):
    fast, fast_command = built_on("sse2 avx avx2 bmi2")
    plain, plain_command = built_on(flags)
    assert set(fast_command) ^ set(plain_command) == {"-mavx2"}
    assert "-mavx2" in fast_command
    assert fast != plain


@pytest.mark.parametrize(
    "text",
    [
        b'\xef\xbb\xbf#include "own.hpp"\r\n',
        b'  #  include"own.hpp"  // for "Own"\n',
        b'// Gr\xf6\xdfe\n#include "stdint.h"\n#include <array>\n#include "own.hpp"\n',
    ],
)
def test_an_include_counts_however_it_is_written(tmp_path, text):
    engine, own = tmp_path / "engine.hpp", tmp_path / "own.hpp"
    engine.write_bytes(text)
    own.write_text("#include <platform/ports.hpp>\n")
    found = included_files([engine])
    assert {engine, own, build.paths.HLS / "platform" / "ports.hpp"} <= set(found)
