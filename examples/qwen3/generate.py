"""Generates text with a Qwen3 model: on the Neural Engine if there is one, else on the CPU."""

from __future__ import annotations

import argparse
import sys
import tempfile
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path

import huggingface_hub
import milgate
from decoder import CHIPS, Decoder
from milgate.runtime import RunError
from qwen3_kernels import Config, read_json
from tokenizers import Tokenizer

DEVICES = {"ane": "the Neural Engine", "cpu": "the CPU evaluator"}
CHAT = "<|im_start|>user\n{}<|im_end|>\n<|im_start|>assistant\n"
NO_THINKING = "<think>\n\n</think>\n\n"


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def readable(text: str) -> str:
    if not text or text != text.encode(errors="replace").decode():
        raise argparse.ArgumentTypeError("must be UTF-8, and not empty")
    return text


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("prompt", type=readable)
    add("--model", default="Qwen/Qwen3-0.6B", help="a Hugging Face name or a folder (%(default)s)")
    add("--chat", action="store_true", help="answer the prompt, rather than continue it")
    add("--tokens", type=positive, default=64, help="the most to generate (%(default)s)")
    add("--context", type=positive, default=512, help="positions in the cache (%(default)s)")
    add("--device", choices=DEVICES, help="ane if there is one, else cpu")
    add("--kernels", type=Path, metavar="DIR", help="keep the MIL and its weights here")
    return parser.parse_args()


def say(message: str) -> None:
    print(message, file=sys.stderr)


def fetch(model: str, name: str) -> Path:
    """Files come singly, so that an unsuitable model is refused before its weights come."""
    if Path(model).is_dir():
        return Path(model, name)
    try:
        return Path(huggingface_hub.hf_hub_download(model, name))
    except (OSError, ValueError) as error:
        reason = error.__cause__ or error
        raise FileNotFoundError(
            f"{model} is no folder, and Hugging Face does not give its {name}: {reason}"
        ) from error


def fetch_weights(model: str) -> milgate.Checkpoint:
    if Path(model).is_dir():
        return milgate.Checkpoint(model)
    try:
        index = fetch(model, "model.safetensors.index.json")
    except FileNotFoundError:
        return milgate.Checkpoint(fetch(model, "model.safetensors"))
    for shard in set(read_json(index).get("weight_map", {}).values()):
        fetch(model, shard)
    return milgate.Checkpoint(index)


def read_tokenizer(path: Path) -> Tokenizer:
    try:
        return Tokenizer.from_buffer(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} is damaged: {error}") from error


def end_tokens(model: str) -> set[int]:
    ends: set[int] = set()
    for name in ("config.json", "generation_config.json"):
        with suppress(FileNotFoundError):
            given = read_json(fetch(model, name)).get("eos_token_id", [])
            ends.update(given if isinstance(given, list) else [given])
    return ends


def as_chat(tokenizer: Tokenizer, question: str) -> str:
    if tokenizer.token_to_id("<|im_start|>") is None:
        raise ValueError("--chat writes <|im_start|>, which this model does not know")
    return CHAT.format(question) + ("" if tokenizer.token_to_id("<think>") is None else NO_THINKING)


def generate(options: argparse.Namespace, folder: Path) -> None:
    model = options.model
    config = Config.read(fetch(model, "config.json"))
    tokenizer = read_tokenizer(fetch(model, "tokenizer.json"))
    text = as_chat(tokenizer, options.prompt) if options.chat else options.prompt
    prompt = tokenizer.encode(text).ids
    if not 0 < len(prompt) <= options.context:
        raise ValueError(
            f"the prompt has {len(prompt)} tokens, and --context takes 1 to {options.context}"
        )
    weights = fetch_weights(model)

    say(f"building {config.num_hidden_layers + 1} kernels")
    decoder = Decoder(config, weights, folder, options.context, options.device)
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
        except KeyboardInterrupt:
            sys.exit(130)


if __name__ == "__main__":
    main()
