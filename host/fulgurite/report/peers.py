"""Whose figures stand beside ours, and where they were published."""

from .._util.document import Block, Heading, Table

_SOURCES = [
    (
        "Fulmine",
        "Conti et al., An IoT Endpoint System-on-Chip for Secure and Energy-Efficient Near-Sensor "
        "Analytics; Gürkaynak et al., Multi-Core Data Analytics SoC with a Flexible 1.76 Gbit/s "
        "AES-XTS Cryptographic Accelerator in 65 nm CMOS",
        "a chip whose engines work on a scratchpad, not on DDR; its MACs a cycle are for 5×5",
    ),
    (
        "DPU",
        "AMD's Vitis AI 2.5 Model Zoo, Performance on Kria KV260 SOM: one B4096F at 300 MHz",
        "twice our clock, and its DSPs run at twice that; cycles follow from its best images a "
        "second, with several threads and the host's time: MobileNetV2 336.82 and ResNet-50 "
        "87.96, or with one thread 290.62 and 84.44",
    ),
    (
        "RISE",
        "Azad, On designing hardware accelerator-based systems: interfaces, taxes and benefits",
        "a design for a chip, with a RISC-V as its host",
    ),
    (
        "FAC-V",
        "FAC-V: An FPGA-Based AES Coprocessor for RISC-V",
        "a Rocket core; resources from Vivado",
    ),
    ("OpenNTT", "github.com/flokrieger/OpenNTT", "a generated NTT core alone"),
    (
        "Aloha-HE",
        "github.com/flokrieger/Aloha-HE",
        "3.04 ms on a PYNQ-Z2 at 130 MHz to encode and encrypt, and 1.30 ms back",
    ),
    (
        "Vitis Libraries",
        "the security library's manual, github.com/Xilinx/Vitis_Libraries",
        "the sum of two XTS cores, for a clock above 300 MHz",
    ),
]
BLOCKS: list[Block] = [
    Heading(2, "Peers"),
    "Their figures are their authors', on their own hardware, and were not rerun. A row of ours is "
    "behind if the peer's best is faster.",
    Table(("peer", "source", "how it differs"), _SOURCES),
]
