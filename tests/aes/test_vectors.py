"""Published vectors: NIST's for ECB, XTS and GCM, RFC 3686's for CTR, and Wycheproof's."""

import json

import pytest
from nist import vectors

from fulgurite import InvalidTag

ECB_KINDS = ("GFSbox", "KeySbox", "MMT", "VarKey", "VarTxt")


def check(cipher, record, plaintext, ciphertext, *arguments):
    given, expected = bytes.fromhex(record[plaintext]), bytes.fromhex(record[ciphertext])
    if record["direction"] == "decrypt":
        given, expected = expected, given
    assert getattr(cipher, record["direction"])(given, *arguments) == expected, record


@pytest.mark.parametrize(("bits", "count"), [(128, 588), (192, 720), (256, 830)])
def test_every_nist_ecb_vector(ol, bits, count):
    records = [record for kind in ECB_KINDS for record in vectors(f"ECB/ECB{kind}{bits}.rsp")]
    assert len(records) == count
    for record in records:
        check(ol.aes.ecb(bytes.fromhex(record["key"])), record, "plaintext", "ciphertext")


@pytest.mark.parametrize("folder", ["tweak-128hexstr", "tweak-dataunitseqno"])
@pytest.mark.parametrize(("bits", "count"), [(128, 800), (256, 600)])
def test_every_whole_byte_nist_xts_vector(ol, folder, bits, count):
    records = vectors(f"XTS/{folder}/XTSGenAES{bits}.rsp")
    records = [record for record in records if int(record["dataunitlen"]) % 8 == 0]
    assert len(records) == count
    for record in records:
        if "i" in record:
            sector = int.from_bytes(bytes.fromhex(record["i"]), "little")
        else:
            sector = int(record["dataunitseqnumber"])
        check(ol.aes.xts(bytes.fromhex(record["key"])), record, "pt", "ct", sector)


@pytest.mark.parametrize("bits", [128, 192, 256])
def test_rfc_3686_ctr_vectors(ol, bits):
    records = vectors(f"CTR/aes-{bits}-ctr.txt")
    assert len(records) == 3
    for record in records:
        cipher = ol.aes.ctr(bytes.fromhex(record["key"]))
        check(cipher, record, "plaintext", "ciphertext", bytes.fromhex(record["iv"]))


def hex_fields(record, *names):
    return (bytes.fromhex(record.get(name, "")) for name in names)


@pytest.mark.slow
@pytest.mark.parametrize("bits", [128, 192, 256])
@pytest.mark.parametrize("kind", ["EncryptExtIV", "Decrypt"])
def test_every_nist_gcm_vector(ol, kind, bits):
    """Our tags have 16 bytes, so a shorter one is compared with the start of ours."""
    records = vectors(f"GCM/gcm{kind}{bits}.rsp")
    assert len(records) == 7875
    for record in records:
        key, nonce, plain, text, extra, tag = hex_fields(
            record, "key", "iv", "pt", "ct", "aad", "tag"
        )
        gcm, is_good = ol.aes.gcm(key), "fail" not in record
        if kind == "Decrypt" and len(tag) == 16:
            opened = gcm.decrypt_many([(nonce, text + tag, extra)], none_if_bad=True)
            assert opened == [plain if is_good else None], record
            continue
        if not is_good:  # the file has no plaintext, but encryption undoes itself
            plain = gcm.encrypt(nonce, text)[:-16]
        assert gcm.encrypt(nonce, plain, extra).startswith(text + tag) == is_good, record


def wycheproof(path):
    return [test for group in json.loads(path.read_text())["testGroups"] for test in group["tests"]]


def test_wycheproofs_gcm_vectors(ol, public_data):
    tests = wycheproof(public_data("wycheproof/aes_gcm_test.json"))
    assert len(tests) >= 316
    for test in tests:
        key, nonce, plain, text, extra, tag = hex_fields(
            test, "key", "iv", "msg", "ct", "aad", "tag"
        )
        gcm = ol.aes.gcm(key)
        if test["result"] == "valid":
            assert gcm.encrypt(nonce, plain, extra) == text + tag, test
            assert gcm.decrypt(nonce, text + tag, extra) == plain, test
        else:
            with pytest.raises(InvalidTag if nonce else ValueError):
                gcm.decrypt(nonce, text + tag, extra)


def test_wycheproofs_gmac_vectors(ol, public_data):
    tests = wycheproof(public_data("wycheproof/aes_gmac_test.json"))
    assert len(tests) >= 414
    for test in tests:
        key, nonce, data, tag = hex_fields(test, "key", "iv", "msg", "tag")
        gcm = ol.aes.gcm(key)
        if test["result"] == "valid":
            assert gcm.mac(nonce, data) == tag, test
            gcm.verify(nonce, data, tag)
        else:
            with pytest.raises(InvalidTag):
                gcm.verify(nonce, data, tag)
