"""Runs cargo, always with one target folder and profile, so that each crate is compiled once."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TARGET = ROOT / "build" / "cargo"
SETTINGS = {"CARGO_TARGET_DIR": str(TARGET), "CARGO_PROFILE_DEV_DEBUG": "false"}


def run(*command, cwd=ROOT, env=None, status=0):
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env={**os.environ, **SETTINGS, **(env or {})},
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


def example(name):
    run("cargo", "build", "--locked", "--example", name)
    return TARGET / "debug" / "examples" / name
