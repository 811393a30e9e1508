import errno
import math
import re
import shutil
import string
import subprocess

import numpy as np
import pytest

from fulgurite.drivers.riscv import EXAMPLES, FIRMWARE, picolibc

HEADERS = "".join(f"#include <{name}.h>\n" for name in ("ctype", "errno", "math", "setjmp"))


def test_printf_agrees_with_pythons_formats(run_c):
    rng = np.random.default_rng(0)
    cases = [("%d", -(2**31)), ("%5d|", 42), ("%-5d|", -42), ("%05d", -42), ("%+d", 0), ("% d", 7)]
    cases += [("%.3d", 5), ("%u", 2**32 - 1), ("%#x", 255), ("%08X", 0xBEEF), ("%o", 8)]
    cases += [
        ("%c", 65),
        ("%7s|", "ab"),
        ("%-4.2s|", "abc"),
        ("%lld", -(2**62)),
        ("%llu", 2**64 - 1),
    ]
    cases += [("%f", 0.0), ("%.0f", 2.5), ("%.2f", 9.999), ("%08.3f", -3.14159), ("%.1f", 1e18)]
    cases += [("%.9f", float(x)) for x in rng.normal(size=8) * 10.0 ** rng.integers(-6, 9, 8)]
    cases += [("%.2f", 2.675), ("%.3e", 1234.5678), ("%g", 1e-5), ("%G", 1e100)]

    def literal(form, value):
        if isinstance(value, str):
            return f'"{value}"'
        if "ll" in form:
            return f"{value}{'ull' if 'u' in form else 'll'}"
        return repr(value) if isinstance(value, float) else f"(int){value}ll"

    body = "".join(f'printf("{form}\\n", {literal(form, value)});' for form, value in cases)
    expected = [form.replace("ll", "") % value for form, value in cases]
    for printed, exact in zip(run_c(body).stdout.splitlines(), expected, strict=True):
        if re.fullmatch(r"-?\d{7,9}\.\d{9}", exact):  # more digits than a double holds
            assert (float(printed), len(printed)) == (float(exact), len(exact))
        else:
            assert printed == exact


def test_formats_that_python_lacks(run_c):
    body = """
        char text[6];
        const int length = snprintf(text, sizeof text, "%s", (const char*)fg_argument(0).data);
        printf("%s %d %*d %hhd %zu %p %" PRIx64 " %f 100%%", text, length, 3, 1, (char)-2,
               sizeof text, (void*)16, (uint64_t)1 << 40, 1.0 / 0);
    """
    assert run_c(body, b"too long\0").stdout == "too l 8   1 -2 6 0x10 10000000000 inf 100%"


@pytest.mark.parametrize("flags", [["-fno-builtin"], ["-O0"]], ids=lambda flags: flags[0])
def test_string_functions(ol, flags):
    facts = [
        'strlen("abc") == 3 && strnlen("abc", 2) == 2',
        'strcmp("a", "b") < 0 && strcmp("ab", "a") > 0 && !strncmp("abc", "abd", 2)',
        'memcmp("\\x80", "\\x01", 1) > 0 && !memchr("abc", \'c\', 2)',
        '!strcmp(strncat(strcat(strcpy(text, "a,"), "b,,"), "cde", 1), "a,b,,c")',
        "strchr(text, ',') == text + 1 && strrchr(text, ',') == text + 4 && !strchr(text, 'z')",
        'strstr(text, ",,") == text + 3 && !strstr(text, "cc") && strpbrk(text, "cb") == text + 2',
        'strspn(text, "a,") == 2 && strcspn(text, "z") == 6',
        "*strtok(text, \",\") == 'a' && *strtok(0, \",\") == 'b' && *strtok(0, \",\") == 'c'",
        '!strtok(0, ",") && !memcmp(strncpy(text, "x", 3), "x\\0\\0", 3)',
        'strcpy(text, "0123456789abcdefghijklmnop") && memmove(text + 1, text, 5)',
        'memmove(text + 4, text + 8, 19) && !strcmp(text, "001289abcdefghijklmnop")',
        "memset(text + 1, '-', 20) && strspn(text + 1, \"-\") == 20 && text[21] == 'p'",
        'atoi(" -12x") == -12 && abs(-3) == 3',
    ]
    headers = "".join(f"#include <{name}.h>\n" for name in ("assert", "stdlib", "string"))
    checks = "".join(f"assert({fact});\n" for fact in [*facts, "text[0] == '?'"])
    text = f"{headers}int main(void) {{ _Alignas(4) char text[32];\n{checks} }}"
    run = ol.cpu.run(ol.cpu.compile(text=text, flags=flags))
    assert run.exit_code == 134
    assert run.stdout.startswith("""assertion "text[0] == '?'" failed""")


def test_static_byte_arrays_lie_on_words(overlay):
    cpu = overlay("riscv").cpu
    names = [f"array{index}" for index in range(6)]
    arrays = "".join(
        f"char {name}[17]{' = {1}' * (index % 2)};" for index, name in enumerate(names)
    )
    shown = "".join(f'printf("%p ", (void*){name});' for name in names)
    program = cpu.compile(text=f"#include <stdio.h>\n{arrays} int main(void) {{ {shown} }}")
    assert [int(address, 16) % 4 for address in cpu.run(program).stdout.split()] == [0] * 6


@pytest.mark.parametrize(("suffix", "dtype"), [("", np.float64), ("f", np.float32)])
def test_math_agrees_with_pythons(run_c, suffix, dtype):
    names = [
        "sin",
        "cos",
        "tan",
        "atan",
        "exp",
        "log",
        "log2",
        "log10",
        "sqrt",
        "tanh",
        "erf",
        "floor",
        "expm1",
    ]
    functions = [getattr(math, name) for name in names]
    calls = [f"{name}{suffix}(x[i])" for name in names] + [f"pow{suffix}(x[i], x[2])"]
    x = np.array([0.3, 21.5, 1.7], dtype)
    functions.append(lambda value: value ** float(x[2]))
    y = np.zeros((2, len(calls)), dtype)
    body = f"""
        {"float" if suffix else "double"} *x = fg_argument(0).data, *y = fg_argument(1).data;
        for (int i = 0; i < 2; ++i) {{ {"".join(f"*y++ = {call};" for call in calls)} }}
    """
    run_c(body, x, y, before=HEADERS)
    expected = np.array([[function(float(value)) for function in functions] for value in x[:2]])
    np.testing.assert_array_max_ulp(y, expected.astype(dtype), 2)


def test_errno_names_what_went_wrong(run_c):
    body = """
        volatile double minus_one = -1, huge = 1000;
        int failed = isnan(sqrt(minus_one));
        printf("%d %d ", failed, errno);
        failed = isinf(exp(huge));
        printf("%d %d ", failed, errno);
        errno = 0;
        const long most = strtol("99999999999", NULL, 10);
        printf("%ld %s", most, strerror(errno));
    """
    expected = f"1 {errno.EDOM} 1 {errno.ERANGE} {2**31 - 1} Result too large"
    assert run_c(body, before=HEADERS).stdout == expected


def test_qsort_ctype_scanf_longjmp_and_atexit(run_c):
    before = f"""{HEADERS}
        static int order(const void* a, const void* b) {{ return *(short*)a - *(short*)b; }}
        static void goodbye(void) {{ printf("!"); }}
        static _Thread_local volatile int seven = 7, none;
    """
    body = """
        qsort(fg_argument(0).data, 50, sizeof(short), order);
        for (int c = 0; c < 256; ++c) if (ispunct(c) || islower(c)) putchar(toupper(c));
        double number;
        jmp_buf back;
        if (!setjmp(back)) longjmp(back, 1);
        if (sscanf("x=2.5e3", "x=%lf", &number) != 1 || getchar() != EOF) return 1;
        printf(" %g %d", number, seven + none);
        return atexit(goodbye);
    """
    numbers = np.random.default_rng(0).integers(-999, 999, 50, np.int16)
    ordered = sorted(numbers)
    run = run_c(body, numbers, before=before)
    shown = "".join(sorted(string.punctuation + string.ascii_lowercase)).upper()
    assert (run.stdout, run.exit_code, list(numbers)) == (f"{shown} 2500 7!", 0, ordered)


def test_a_full_heap_gives_null_and_harms_nothing(run_c):
    body = """
        volatile char on_stack = 1;
        void** last = NULL;
        size_t total = 0;
        for (volatile size_t bytes = 1 << 31; bytes >= sizeof last; bytes /= 2) {
          for (void** next; (next = malloc(bytes)); last = next, total += bytes) {
            *(void**)memset(next, 0xff, bytes) = last;
          }
        }
        assert(errno == ENOMEM && on_stack == 1 && fg_argument(0).bytes == 3);
        for (void** next; last; last = next) next = *last, free(last);
        printf("%zu %p", total, calloc(total, 1));
    """
    run = run_c(body, b"abc", before=HEADERS)
    total, address = (int(word, 0) for word in run.stdout.split())
    assert total > 30_000
    assert 0x90000 - 256 - 200 < address + total <= 0x90000 - 256  # up to the loader's bytes


def test_tasks_that_the_timer_interrupts_share_the_heap(run_c):
    before = """
        static void* volatile held;
        static volatile unsigned ticks;
        static fg_frame* tick(fg_frame* frame) {
          free(held);
          held = memset(malloc(24), 0xff, 24);
          fg_set_timer(150 + ++ticks % 101);
          return frame;
        }
    """
    body = """
        fg_on_timer(tick);
        fg_set_timer(100);
        while (ticks < 300) {
          volatile int* mine = malloc(24);
          for (int i = 0; i < 6; ++i) mine[i] = i;
          for (int i = 0; i < 6; ++i) assert(mine[i] == i);
          free((void*)mine);
        }
        fg_mask();
        free(held);
        return mallinfo().uordblks;
    """
    assert run_c(body, before=f"#include <malloc.h>\n{before}").exit_code == 0


def test_printf_drops_floats_only_for_a_program_that_needs_the_room_and_has_none(run_c):
    large = "volatile char large[38000];"
    assert run_c('printf("%lld", large[9] + (1ll << 40));', before=large).stdout == str(2**40)
    with pytest.raises(ValueError, match="too large"):
        run_c('printf("%5.1f", large[9] + 0.5);', before=large)
    assert run_c("printf(fg_argument(0).data, 0.5);", b"%.2f\0").stdout == "0.50"


def test_every_function_of_the_library_links(ol):
    archive = picolibc.files(printf_floats=True)[-1].read_bytes()
    count = int.from_bytes(archive[68:72], "big")  # of the names in the archive's index
    names = [name.decode() for name in archive[72 + 4 * count :].split(b"\0")[:count]]
    public = [name for name in names if not name.startswith("_")]
    assert {"lgamma", "realloc", "strtod", "bsearch"} < set(public)
    text = "".join(
        f'__asm__(".pushsection .init_array; .word {name}; .popsection");' for name in public
    )
    assert ol.cpu.compile(text=f"{text} int main(void) {{ return 0; }}").fits(512 << 10)


@pytest.mark.slow
def test_the_guides_command_builds_with_gcc(ol, tmp_path):
    gcc = shutil.which("riscv64-unknown-elf-gcc") or pytest.skip("it needs GCC for RISC-V")
    specs = subprocess.check_output([gcc, "-print-file-name=picolibc.specs"], text=True)
    if "/" not in specs:
        pytest.skip("GCC lacks picolibc")
    guide = (FIRMWARE.parents[1] / "docs/guides/write-firmware.md").read_text()
    (command,) = re.findall(r"(?s)```sh\n(.*?-gcc .*?)```", guide)
    (tmp_path / "host").symlink_to(FIRMWARE.parent)
    (tmp_path / "program.c").write_text(f"""{HEADERS}
        #include <stdlib.h>
        #define main tour
        #include "{EXAMPLES}/tour.c"
        #undef main
        int main(void) {{
          volatile size_t too_much = 1 << 16;
          void* volatile none = malloc(too_much);
          return none || errno != ENOMEM || !malloc(too_much / 64) || tour();
        }}
    """)
    subprocess.run(command, shell=True, cwd=tmp_path, check=True, timeout=600)
    data = bytes(range(112)) * 3
    by_gcc, by_clang = bytearray(16384), bytearray(16384)
    run = ol.cpu.run(tmp_path / "program.elf", data, by_gcc)
    assert (run.exit_code, run.stdout[:16]) == (0, "the timer ticked")
    ol.cpu.run(EXAMPLES / "tour.c", data, by_clang)
    assert by_gcc == by_clang != bytes(16384)
