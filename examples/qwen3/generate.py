"""Generates text with a Qwen3 model: on the Neural Engine if there is one, else on the CPU."""

from __future__ import annotations

import argparse
import json
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import huggingface_hub
import milgate
from decoder import CHIPS, Decoder
from milgate.runtime import RunError
from qwen3_kernels import Config
from tokenizers import Tokenizer

DEVICES = {"ane": "the Neural Engine", "cpu": "the CPU evaluator"}
CHAT = "<|im_start|>user\n{}<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n\n"


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("prompt")
    add("--model", default="Qwen/Qwen3-0.6B", help="a Hugging Face name or a folder (%(default)s)")
    add("--chat", action="store_true", help="answer the prompt, rather than continue it")
    add("--tokens", type=positive, default=64, help="the most to generate (%(default)s)")
    add("--context", type=positive, default=512, help="positions in the cache (%(default)s)")
    add("--device", choices=DEVICES, help="ane if there is one, else cpu")
    add("--kernels", type=Path, metavar="DIR", help="keep the MIL and its weights here")
    return parser.parse_args()


def say(message: str) -> None:
    print(message, file=sys.stderr)


def find_model(name: str) -> Path:
    if Path(name).is_dir():
        return Path(name)
    try:
        return Path(
            huggingface_hub.snapshot_download(name, allow_patterns=["*.json", "*.safetensors"])
        )
    except (OSError, ValueError) as error:
        raise ValueError(
            f"{name} is no folder, and Hugging Face does not give it: {error}"
        ) from error


def end_tokens(model: Path) -> set[int]:
    files = (model / "config.json", model / "generation_config.json")
    given = [json.loads(file.read_text()).get("eos_token_id") for file in files if file.exists()]
    return {token for each in given for token in (each if isinstance(each, list) else [each])}


def generate(options: argparse.Namespace, folder: Path) -> None:
    model = find_model(options.model)
    config = Config.read(model / "config.json")
    tokenizer = Tokenizer.from_str((model / "tokenizer.json").read_text(encoding="utf-8"))
    prompt = tokenizer.encode(CHAT.format(options.prompt) if options.chat else options.prompt).ids
    if not 0 < len(prompt) <= options.context:
        raise ValueError(f"the prompt has {len(prompt)} tokens; it needs 1 to {options.context}")

    say(f"building {config.num_hidden_layers + 1} kernels")
    decoder = Decoder(config, milgate.Checkpoint(model), folder, options.context, options.device)
    say(f"they pass the check for {', '.join(CHIPS)}; running on {DEVICES[decoder.device]}")

    ends, tokens, shown, times = end_tokens(model), [], 0, [time.perf_counter()]
    for token in islice(decoder.generate(prompt), options.tokens):
        times.append(time.perf_counter())
        if token in ends:
            break
        tokens.append(token)
        text = tokenizer.decode(tokens).rstrip("\N{REPLACEMENT CHARACTER}")  # of a split character
        print(text[shown:], end="", flush=True)
        shown = len(text)
    print(tokenizer.decode(tokens)[shown:])
    say(f"prefill: {len(prompt)} tokens in {times[1] - times[0]:.2f} s")
    if steps := len(times) - 2:
        say(f"decode: {steps} tokens at {steps / (times[-1] - times[1]):.1f} a second")
    if decoder.length == decoder.context:
        say("the context is full; --context makes it longer")


def main() -> None:
    options = parse_arguments()
    with tempfile.TemporaryDirectory(prefix="qwen3-") as temporary:
        try:
            generate(options, options.kernels or Path(temporary))
        except KeyError as error:
            sys.exit(f"error: the model lacks the tensor {error}")
        except (OSError, ValueError, OverflowError, RunError, milgate.CheckError) as error:
            sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
