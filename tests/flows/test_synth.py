import pytest

from fulgurite import BuildError
from fulgurite.cli import main
from fulgurite.flows import bambu, gauge, programs, yosys
from fulgurite.flows.elaborate import elaborate
from fulgurite.flows.rtl import generate


@pytest.mark.slow
def test_a_multiplier_takes_a_dsp_and_is_synthesised_once(needs, sample, monkeypatch):
    needs(*programs.FOR_VERILOG)
    design = sample("y_ = in.a * in.b;")
    rtl = generate(design)
    assert yosys.resources(rtl, "xc7").dsp == 1

    monkeypatch.setattr(bambu.tools, "run", lambda *_, **__: pytest.fail("a tool ran again"))
    assert generate(design) == rtl


@pytest.mark.slow
def test_a_reversal_of_bits_is_only_wires(needs, sample, tmp_path):
    needs(*programs.FOR_VERILOG)
    loop = "for (int i = 0; i < 8; ++i) r = r << 1 | in.a.bit(i);"
    rtl = generate(sample(f"unsigned r = 0; {loop} y_ = r;"))
    (logic,) = rtl.logic
    assert "bitreverse" in next(tmp_path.glob("cache/flat/*/flat.ll")).read_text()
    commands = [f"cd {logic.name}", "tee -o y.txt eval -set P1 8'b11010000 -show P3"]
    assert (
        "16'0000000000001011" in (yosys.run_script(rtl, commands, "eval", {}) / "y.txt").read_text()
    )
    assert yosys.resources(rtl, "xc7").lut <= 1  # for the reset


@pytest.mark.slow
def test_both_clock_checks_tell_a_long_path_from_a_short_one(needs, sample):
    needs(*programs.FOR_VERILOG, programs.NEXTPNR)
    short = generate(sample("y_ += in.a;"))
    long = generate(sample("for (int i = 0; i < 16; ++i) y_ = (y_ + in.a) ^ (y_ >> 9) ^ in.b;"))
    assert yosys.resources(short, "xc7").ff == 16
    assert yosys.cell_delay(short).ns < yosys.LONGEST_CELL_DELAY_NS < yosys.cell_delay(long).ns
    assert gauge.gauge(short).holds
    assert not gauge.gauge(long).holds


@pytest.mark.slow
def test_a_module_that_takes_several_clocks_is_refused_by_name(needs, sample, monkeypatch):
    needs(*programs.FOR_VERILOG)
    kept = [flag for flag in bambu.OPTIONS if not flag.startswith(("--pipelining", "--clock"))]
    monkeypatch.setattr(bambu, "OPTIONS", [*kept, "--clock-period=4"])
    with pytest.raises(BuildError, match="states of Sample, not one"):
        generate(sample("y_ = ((y_ + in.a) ^ in.b) * y_ + in.b;"))


@pytest.mark.parametrize(
    "body",
    [
        "reg r; always @(posedge a) r <= b; assign y = r;",
        "reg r; always @* if (a) r = b; assign y = r;",
        "assign y = a ? !y : b;",
    ],
    ids=["flip-flop", "latch", "loop"],
)
def test_verilog_with_state_of_its_own_is_refused_by_name(needs, monkeypatch, tmp_path, body):
    needs(programs.YOSYS)
    monkeypatch.setenv("FULGURITE_CACHE", str(tmp_path))
    with pytest.raises(BuildError, match="aes::Sample"):
        elaborate(f"module m(input a, b, output y); {body} endmodule", "m", "aes::Sample")


def test_inverters_and_distributed_ram_count_as_luts():
    cells = {"LUT6": 5, "INV": 1, "RAM32M": 2, "MUXF7": 9, "FDRE": 3, "RAMB18E1": 1, "DSP48E1": 2}
    assert yosys.count(cells) == yosys.Resources(lut=14, ff=3, bram36=0.5, dsp=2)
    with pytest.raises(BuildError, match="LDCE"):
        yosys.count({"LDCE": 1})


@pytest.mark.parametrize("command", ["synth", "cosim"])
def test_a_missing_tool_is_named_with_where_to_get_it(monkeypatch, capsys, command):
    monkeypatch.setenv("PATH", "")
    assert main([command, "crypto"]) == 1
    assert "was not found" in capsys.readouterr().err


def test_doctor_says_what_each_job_lacks(monkeypatch, capsys):
    monkeypatch.setenv("BAMBU", "no-such-program")
    assert main(["doctor"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert any("Bambu was not found" in line and "2024.10" in line for line in lines)
    assert "native simulator     ready" in lines
    assert any(line.startswith("synth  ") and "Bambu" in line for line in lines)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--set", "aes_stages=many"], "NAME=4"),
        (["--set", "lanes=4"], "no parameter 'lanes'"),
        (["--check", "--only", "fft"], "nothing is called 'fft'"),
        (["--verilog"], "needs --out"),
    ],
)
def test_wrong_options_are_explained(capsys, arguments, complaint):
    assert main(["synth", "crypto", *arguments]) == 1
    assert complaint in capsys.readouterr().err
