"""A Python for the PYNQ-Z2's processor in QEMU, and the offload tax in its instructions."""
