"""Compiles and links the whole command for Apple silicon. Nothing here can run it."""

import importlib.util
import os
import struct
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILD = ROOT / "build" / "macos-arm64"

MACH_O_64, ARM64, EXECUTABLE = 0xFEEDFACF, 0x0100000C, 2
LOAD_DYLIB, CODE_SIGNATURE = 0x0C, 0x1D


def cmake(*arguments):
    zig = Path(importlib.util.find_spec("ziglang").origin).with_name("zig")
    cache = str(BUILD / "zig-cache")
    env = {
        **os.environ,
        "ZIG": str(zig),
        "ZIG_GLOBAL_CACHE_DIR": cache,
        "ZIG_LOCAL_CACHE_DIR": cache,
    }
    env.pop("CMAKE_C_COMPILER_LAUNCHER", None)  # zig has a cache of its own
    done = subprocess.run(
        ["cmake", *arguments], env=env, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr


def load_commands(binary):
    (count,), offset = struct.unpack_from("<I", binary, 16), 32
    for _ in range(count):
        kind, size = struct.unpack_from("<II", binary, offset)
        yield kind, binary[offset : offset + size]
        offset += size


@pytest.mark.skipif(sys.platform == "darwin", reason="a Mac builds it natively")
@pytest.mark.heavy
def test_the_command_links_for_a_mac(download_flag):
    toolchain = f"-DCMAKE_TOOLCHAIN_FILE={HERE / 'macos-arm64.cmake'}"
    settings = [
        "-DCMAKE_BUILD_TYPE=None",
        "-DMILGATE_WERROR=ON",
        "-DMILGATE_BUNDLED_DEPENDENCIES=ON",
        download_flag,
    ]
    cmake("-S", ROOT, "-B", BUILD, "-G", "Ninja", toolchain, *settings)
    cmake("--build", BUILD, "--target", "milgate", "--", "-k0")

    binary = (BUILD / "milgate").read_bytes()
    assert struct.unpack_from("<II4xI", binary) == (MACH_O_64, ARM64, EXECUTABLE)
    commands = list(load_commands(binary))
    libraries = [body[24:].rstrip(b"\0") for kind, body in commands if kind == LOAD_DYLIB]
    assert sorted(libraries) == [b"/usr/lib/libSystem.B.dylib", b"/usr/lib/libiconv.2.dylib"]
    # Apple's service refuses a client that has no signature.
    assert CODE_SIGNATURE in dict(commands)
    assert b"/PrivateFrameworks/AppleNeuralEngine.framework/AppleNeuralEngine\0" in binary
    assert b"_fclonefileat" in binary
