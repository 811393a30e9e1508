import pytest

HEADERS = "stdio stdlib string errno fulgurite/cluster fulgurite/layouts/aes fulgurite/layouts/dma"


@pytest.fixture
def ol(overlay):
    return overlay("cluster")


@pytest.fixture
def run_team(ol):
    """Runs the statements `work` on each core, which finds its number in `core`, within `main`."""

    def run(work, *arrays, before="", main="fg_parallel(work, NULL);", on=ol, **options):
        included = "".join(f"#include <{name}.h>\n" for name in HEADERS.split())
        text = f"""{included}{before}
            #define WORDS ((volatile uint32_t*)FG_SCRATCHPAD)
            void work(void* argument) {{ const unsigned core = fg_core(); {work} }}
            int main(void) {{ {main} }}"""
        return on.cpu.run(on.cpu.compile(text=text), *arrays, **{"max_cycles": 300_000} | options)

    return run
