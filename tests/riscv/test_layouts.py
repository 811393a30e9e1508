"""Short calls take the same time wherever code and static arrays lie."""

import numpy as np
import pytest

from fulgurite.benchmarks.riscv import TARGETS, time_layout
from fulgurite.drivers.riscv import placement

SITES = 43  # of at least 96 bytes each, so they go all round the instruction cache


def test_a_call_is_as_fast_from_anywhere_in_the_cache(run_c):
    """Calls that always take the same twin show that the sites meet it somewhere."""
    site = """
        __attribute__((noinline, aligned(32))) uint32_t {name}{index}(size_t bytes) {{
          uint32_t cycles;
          _Pragma("nounroll") for (int turn = 0; turn < 3; ++turn) {{
            const uint32_t start = fg_cycles();
            {call}(&aes, text, text, bytes);
            cycles = fg_cycles() - start;
          }}
          return cycles;
        }}"""
    calls = {"twin": "fg_aes_encrypt", "fixed": "aes.encrypt"}
    names = [(name, index) for name in calls for index in range(SITES)]
    before = "static fg_aes aes; static uint8_t text[80];"
    before += "".join(site.format(name=n, index=i, call=calls[n]) for n, i in names)
    before += f"uint32_t (*sites[])(size_t) = {{{', '.join(f'{n}{i}' for n, i in names)}}};"
    body = f"""
        uint32_t* cycles = fg_argument(0).data;
        for (fg_coupling coupling = FG_MMIO; coupling <= FG_DMA; ++coupling) {{
          fg_aes_init(&aes, text, 16, coupling);
          for (int i = 0; i < {2 * SITES}; ++i) *cycles++ = sites[i](80);
        }}
    """
    cycles = np.zeros((3, 2, SITES), "<u4")
    run_c(body, cycles, before=before)
    for twin, fixed in cycles:
        assert twin.min() == twin.max() < fixed.max() - 20


@pytest.mark.parametrize("shift", [0, 18], ids=["in and out", "context and in"])
def test_arrays_that_would_evict_each_other_are_moved_apart(ol, monkeypatch, shift):
    moved = time_layout(ol, f"-DSHIFT={shift}")
    assert all(moved["FG_CFU", size] <= most for size, most in TARGETS["FG_CFU"].items())
    monkeypatch.setattr(placement, "spread", lambda *_: "")
    assert time_layout(ol, f"-DSHIFT={shift}")["FG_CFU", 80] >= moved["FG_CFU", 80] + 15


def test_moved_arrays_keep_their_alignment_and_their_own_bytes(ol, tmp_path):
    """Both files have a static `in`, and the heap comes after all."""
    other = tmp_path / "it's other.c"
    other.write_text("static char in[4096]; char* other(void) { return in; }")
    text = """
        #include <fulgurite/aes.h>
        #include <stdlib.h>
        static char in[4096], given[4096] = {1};
        static _Alignas(256) char out[4096];
        char* other(void);
        int main(void) {
          static fg_aes aes;
          char** found = fg_argument(0).data;
          found[0] = out, found[1] = in, found[2] = other(), found[3] = given, found[4] = malloc(1);
          return fg_aes_init(&aes, (uint8_t*)given, 16, FG_CFU);
        }
    """
    found = np.zeros(5, "<i4")
    assert ol.cpu.run(ol.cpu.compile(other, text=text), found).exit_code == 0
    assert found[0] % 256 == 0 and found.argmax() == 4
    assert np.diff(np.sort(found)).min() >= 4096
    assert np.diff(np.sort(found[:4] % 4096)).min() >= 128
