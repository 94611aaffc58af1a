"""What transformers makes of a model. Run by the oracle's Python.

reference.py OUT MODEL...: writes OUT/N.npz for the Nth model, which is a folder, or the name of a
random one to save in OUT first.
"""

import sys

import numpy as np
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import AutoConfig, AutoModelForCausalLM

PROMPT = "The Neural Engine is a processor that can"
NAMES = ("num_hidden_layers", "hidden_size", "intermediate_size", "num_attention_heads")
NAMES += ("num_key_value_heads", "head_dim", "vocab_size")
RANDOM = {
    "tiny": ("qwen3", 100.0, (3, 48, 80, 4, 2, 16, 9600)),
    "tiny-llama": ("llama", 100.0, (2, 48, 80, 6, 2, 8, 300)),
    "full": ("qwen3", 1e6, (28, 1024, 3072, 16, 8, 128, 151936)),
}


def save_tokenizer(folder, size):
    """A token for each byte, and made-up words for the rest."""
    words = sorted(pre_tokenizers.ByteLevel.alphabet())
    words += [f"Ġw{index}" for index in range(len(words), size)]
    tokenizer = Tokenizer(models.BPE({word: index for index, word in enumerate(words)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.save(f"{folder}/tokenizer.json")


def save_model(folder, kind, theta, numbers):
    """Gains are not 1, and matrices keep the scale, so that a slip in any part shows."""
    torch.manual_seed(0)
    sizes = dict(zip(NAMES, numbers, strict=True))
    rope = {"rope_type": "default", "rope_theta": theta}
    config = AutoConfig.for_model(
        kind, **sizes, tie_word_embeddings=kind == "qwen3", rope_parameters=rope, eos_token_id=None
    )
    model = AutoModelForCausalLM.from_config(config)
    for parameter in model.parameters():
        if parameter.ndim == 1:
            parameter.uniform_(0.5, 1.5)
        else:
            parameter.normal_(0, parameter.shape[1] ** -0.5)
    model.to(torch.bfloat16).save_pretrained(folder)
    save_tokenizer(folder, sizes["vocab_size"])


def record(out, folder, steps):
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
    prompt = tokenizer.encode(PROMPT).ids
    tokens = model.generate(torch.tensor([prompt]), max_new_tokens=steps, do_sample=False)
    new = tokens[0, len(prompt) :].tolist()
    found = {"new": new, "text": tokenizer.decode(new), "logits": model(tokens).logits[0].numpy()}
    np.savez(out, folder=folder, prompt=PROMPT, tokens=tokens[0], **found)


@torch.no_grad()
def main(out, *models):
    for index, name in enumerate(models):
        if name in RANDOM:
            save_model(f"{out}/{name}", *RANDOM[name])
            record(f"{out}/{index}.npz", f"{out}/{name}", steps=12)
        else:
            record(f"{out}/{index}.npz", name, steps=100)


if __name__ == "__main__":
    main(*sys.argv[1:])
