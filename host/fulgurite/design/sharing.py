"""The ports that the platform has once. Where several engines ask for one, they get a switch."""

from .socket import COMMAND, Socket


def share_scratchpad(platform: Socket) -> None:
    net, reads, writes = platform.net, platform.requests.reads, platform.requests.writes
    if not platform.requests.word_reads:
        net.tie_off("scratchpad.read")
    if not platform.requests.line_writer:
        net.tie_off("scratchpad.line_read", "scratchpad.line_write")
    firsts = {engine: port for port, (engine, _) in reversed([*enumerate(reads)])}
    if len(firsts) > 1:
        mask = sum(1 << port for port in firsts.values())
        cpp_type = f"scratchpad::ReadGuard<{len(reads)}, {mask:#x}>"
        platform.module("read_guard", "../scratchpad/read_guard.hpp", cpp_type)
        platform.fault("read_guard.fault")
        for port, (_, request) in enumerate(reads):
            net.wire(f"{request}.enable", f"read_guard.reading[{port}]")

    if len(writes) > 1:
        cpp_type = f"scratchpad::WriteMerger<{len(writes)}>"
        platform.module("write_merger", "../scratchpad/write_merger.hpp", cpp_type)
        platform.fault("write_merger.fault")
        for index, source in enumerate(writes):
            net.wire(source, f"write_merger.writes[{index}]")
        writes = ["write_merger.write"]
    if writes:
        net.wire(writes[0], "scratchpad.write")
    else:
        net.tie_off("scratchpad.write")


def share_cipher_ports(platform: Socket) -> None:
    net = platform.net
    match sorted(platform.requests.ciphers, key=lambda cipher: cipher.command is not None):
        case []:
            net.tie_off("reader.cipher_ready", "writer.cipher")
        case [only]:
            net.stream("reader.cipher", only.lines)
            net.stream(only.results, "writer.cipher")
        case [_, second] as both if second.command:
            cpp_type = f"dma::CipherSwitch<{second.command.OPCODE:#x}>"
            platform.module("cipher_switch", "../dma/cipher_switch.hpp", cpp_type)
            net.wire(COMMAND, "cipher_switch.command")
            net.stream("reader.cipher", "cipher_switch.read")
            net.stream("cipher_switch.written", "writer.cipher")
            for index, (lines, results, *_) in enumerate(both):
                net.wire(f"cipher_switch.lines[{index}]", lines)
                net.wire(f"{lines}_ready", f"cipher_switch.lines_ready[{index}]")
                net.wire(results, f"cipher_switch.results[{index}]")
                net.wire("cipher_switch.results_ready", f"{results}_ready")
        case all_of_them:
            raise ValueError(
                f"{' and '.join(cipher.engine for cipher in all_of_them)} cannot share the DMA's "
                "cipher ports: two engines at most can, if one takes only a transfer of its own"
            )
