"""What `scripts/test --arm` does before it downloads anything."""

import subprocess
import sys

import pytest

from fulgurite import FulguriteError
from fulgurite._util.paths import ROOT  # noqa: PLC2701
from fulgurite.arm.system import apt_source


@pytest.mark.parametrize(
    ("label", "mirror", "source"),
    [
        ("Debian", "http://deb.example/debian/", "http://deb.example/debian/ bookworm main"),
        *(
            ("Ubuntu", mirror, "http://ports.example/ubuntu-ports/ jammy main universe")
            for mirror in (
                "http://archive.example/ubuntu/",
                "http://de.archive.example/ubuntu/",
                "http://security.example/ubuntu/",
                "http://ports.example/ubuntu-ports/",
            )
        ),
    ],
)
def test_the_packages_come_from_the_users_own_distribution(label, mirror, source):
    assert apt_source({"Other": "http://other.example/", label: mirror}) == f"deb {source}"


def test_without_a_mirror_it_names_the_cure():
    with pytest.raises(FulguriteError, match="FULGURITE_ARM_SOURCE"):
        apt_source({})


def test_a_missing_emulator_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    command = [sys.executable, ROOT / "scripts/arm_tests.py"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1
    assert "apt install qemu-user" in done.stderr
