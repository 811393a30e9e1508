"""Encrypts 16 sectors in one transfer. Run it on the board, beside xts.bit and xts.hwh."""

import os

import numpy as np
from pynq import Clocks, Overlay, allocate

ERRORS, PACKET_SECTORS, FIRST_SECTOR, KEY_DATA, KEY_COMMIT = 0x04, 0x28, 0x30, 0x80, 0xC0

overlay = Overlay("xts.bit")
Clocks.fclk0_mhz = 100  # Vivado's divisors are for another PLL than the board's
xts, dma = overlay.xts, overlay.dma

key = os.urandom(64)
xts.write(KEY_DATA, key)
xts.write(KEY_COMMIT, len(key))
xts.write(PACKET_SECTORS, 16)
xts.write(FIRST_SECTOR, 1000)

plain, sealed = allocate(16 * 4096, np.uint8), allocate(16 * 4096, np.uint8)
plain[:] = np.frombuffer(os.urandom(plain.nbytes), np.uint8)
dma.recvchannel.transfer(sealed)
dma.sendchannel.transfer(plain)
dma.sendchannel.wait()
dma.recvchannel.wait()

xts.write(KEY_COMMIT, 0)  # wipes the key
if errors := xts.read(ERRORS):  # the DMA drops TUSER, so ask the block
    raise RuntimeError(f"the block's errors are {errors:#x}; see its datasheet")
print(f"Encrypted {dma.recvchannel.transferred:,} bytes")
