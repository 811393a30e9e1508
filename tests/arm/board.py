"""The board's half of test_exchange.py: `board.py STEP FOLDER`. It needs neither ONNX nor SEAL."""

import sys
from pathlib import Path

import numpy as np

import fulgurite
from fulgurite.cli import main


def self_test(folder):
    report = str(folder / "report.json")
    sys.exit(main(["selftest", "crypto", "vision", "ckks", "--quick", "--out", report]))


def run_network(folder):
    ol = fulgurite.load("vision", backend="native")
    network, images = fulgurite.Network.load(folder / "network.npz"), np.load(folder / "images.npy")
    np.save(folder / "plain.npy", network.run(ol, images))
    np.save(folder / "secure.npy", network.run(ol, images, key=bytes(range(32))))
    network.save(folder / "again.npz")


def context(folder):
    ol = fulgurite.load("ckks", backend="native")
    return ol.ckks.context_from_seal((folder / "parameters").read_bytes())


def encrypt(folder):
    ctx = context(folder)
    secret, public = ctx.keygen()
    made = {
        "secret": secret,
        "relin": ctx.relin_keys(secret),
        "galois": ctx.galois_keys(secret, [3]),
        "question": ctx.encrypt(public, np.load(folder / "values.npy"), 2.0**40),
    }
    for name, item in made.items():
        (folder / name).write_bytes(item.to_seal(compress=False))


def decrypt(folder):
    ctx = context(folder)
    secret = ctx.secret_key_from_seal((folder / "secret").read_bytes())
    answer = ctx.ciphertext_from_seal((folder / "answer").read_bytes())
    np.save(folder / "decrypted.npy", ctx.decrypt(secret, answer))


if __name__ == "__main__":
    steps = {step.__name__: step for step in (self_test, run_network, encrypt, decrypt)}
    steps[sys.argv[1]](Path(sys.argv[2]))
