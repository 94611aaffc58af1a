"""The parallel paths, under ThreadSanitizer."""

import json
import struct

import pytest

import corpus


@pytest.mark.parametrize("command", ["check", "classify"])
def test_many_programs(thread_checked, optimised, command):
    arguments = [command, "--format=json", corpus.CORPUS]
    done = thread_checked(*arguments, "-j8")
    assert done.stderr == ""
    assert done.stdout == optimised(*arguments, "-j1").stdout


def test_converting_weights(thread_checked, optimised, tmp_path):
    size = 6 << 20
    tensors = {
        f"w{i}": {"dtype": "BF16", "shape": [size // 2], "data_offsets": [i * size, (i + 1) * size]}
        for i in range(4)
    }
    header = json.dumps(tensors).encode()
    source = tmp_path / "model.safetensors"
    source.write_bytes(struct.pack("<Q", len(header)) + header + bytes(range(64)) * (size // 16))
    for build, jobs in ((thread_checked, 8), (optimised, 1)):
        done = build(
            "weights", "convert", source, "--output", tmp_path / f"{jobs}.bin", f"-j{jobs}"
        )
        assert done.returncode == 0, done.stderr
    assert (tmp_path / "8.bin").read_bytes() == (tmp_path / "1.bin").read_bytes()
