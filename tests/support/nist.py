"""Reads the AES vectors of the package cryptography-vectors."""

from cryptography_vectors import open_vector_file


def vectors(name):
    """Each record of a response file, as a dict with its direction."""
    records, direction = [], None
    with open_vector_file(f"ciphers/AES/{name}", "r") as lines:
        for line in map(str.strip, lines):
            field, _, value = line.partition(" = ")
            if line.startswith("["):
                direction = line.strip("[]").lower()
            elif field.upper() == "COUNT":
                records.append({"direction": direction})
            elif line == "FAIL":
                records[-1]["fail"] = True
            elif value and not line.startswith("#"):
                records[-1][field.lower()] = value
    return records
