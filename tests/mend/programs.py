"""Small programs that need mending, and `check --fix` on them."""

import json

import numpy as np
from eval.harness import program
from model.packages import blob, weight_file
from verify.programs import V, fp16, rms_norm

FIX = ("--fix", "--unsafe-fixes")

# Its product passes what the ANE holds. Scaling the weight mends that, since a norm follows.
LOUD_PRODUCT = program(
    [
        f"{fp16(4, 32)} w = const()[val = {fp16(4, 32)}({blob()})]",
        f"{V} h = linear(x = x, weight = w)",
        *rms_norm("h", "y"),
    ],
    f"{fp16(2, 32)} x",
)
LOUD_WEIGHT = (200 * np.eye(4, 32) + 10).astype(np.float16)
LOUD_INPUT = np.pad(np.array([[1, 2, 3, 4], [5, -60, 250, 8]], np.float16), [(0, 0), (0, 28)])


def write_loud_product(folder, name="model.mil"):
    weight_file(folder / "weights/weight.bin", LOUD_WEIGHT)
    (folder / name).write_text(LOUD_PRODUCT)
    return folder / name


# Mending its mask makes a weight, and keeps the other.
SQUARE = fp16(16, 16)
MASKED = program(
    [
        f"{fp16(16)} bias = const()[val = {fp16(16)}({blob()})]",
        f"{SQUARE} low = const()[val = {SQUARE}({blob(offset=192)})]",
        f"{SQUARE} dropped = mul(x = mask, y = low)",
        f"{SQUARE} scores = add(x = x, y = bias)",
        f"{SQUARE} sum = add(x = scores, y = dropped)",
        f"{SQUARE} y = softmax(x = sum, axis = int32(-1))",
    ],
    f"{SQUARE} x, {SQUARE} mask",
)


def write_masked(folder, name="model.mil"):
    low = np.where(np.tri(16), 0, -np.inf).astype(np.float16)
    weight_file(folder / "weights/weight.bin", np.arange(16, dtype=np.float16) / 4, low)
    (folder / name).write_text(MASKED)
    return folder / name


def input_flags(folder, inputs):
    for name, array in inputs.items():
        np.save(folder / f"{name}.npy", array)
    return [f"--input={name}={folder / name}.npy" for name in inputs]


def mend(milgate, source, output, *flags, **inputs):
    """The account of the mending, with the `verdict` of the check that followed."""
    given = input_flags(source.parent, inputs)
    written = ["--output", output] if output else []
    done = milgate("check", source, *FIX, *written, "--format", "json", *given, *flags)
    assert done.returncode in (0, 1) and done.stdout, done.stderr
    report = json.loads(done.stdout)
    (account,) = report["mended"]
    assert {file["path"] for file in report["files"]} == {str(output or source)}
    assert account["ok"] == (done.returncode == 0)
    return account


def mend_text(milgate, folder, text, *flags, **inputs):
    (folder / "model.mil").write_text(text)
    return mend(milgate, folder / "model.mil", folder / "mended.mil", *flags, **inputs)


def counts(entries):
    found = {}
    for entry in entries:
        found[entry["rule"]] = found.get(entry["rule"], 0) + entry["count"]
    return found


def agrees(milgate, mended, original, *flags, **inputs):
    given = input_flags(original.parent, inputs)
    done = milgate("verify", mended, "--against", original, *given, *flags)
    assert done.returncode in (0, 1), done.stderr
    return done.returncode == 0
