"""What transformers makes of a model. Run by the oracle's Python.

reference.py OUT.npz FOLDER [tiny|full]: with a size, first saves a random model in the folder.
"""

import sys

import numpy as np
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import Qwen3Config, Qwen3ForCausalLM

PROMPT = "The Neural Engine is a processor that can"
STEPS = 12
NAMES = ("num_hidden_layers", "hidden_size", "intermediate_size", "num_attention_heads")
NAMES += ("num_key_value_heads", "head_dim", "vocab_size")
SIZES = {"tiny": (3, 48, 80, 4, 2, 16, 9600), "full": (28, 1024, 3072, 16, 8, 128, 151936)}


def save_tokenizer(folder, size):
    """A token for each byte, and made-up words for the rest."""
    words = sorted(pre_tokenizers.ByteLevel.alphabet())
    words += [f"Ġw{index}" for index in range(len(words), size)]
    tokenizer = Tokenizer(models.BPE({word: index for index, word in enumerate(words)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.save(f"{folder}/tokenizer.json")


def save_model(folder, size):
    """Gains are not 1, and matrices keep the scale, so that a slip in any part shows."""
    torch.manual_seed(0)
    sizes = dict(zip(NAMES, SIZES[size], strict=True))
    rope = {"rope_type": "default", "rope_theta": 1e6 if size == "full" else 100.0}
    model = Qwen3ForCausalLM(Qwen3Config(**sizes, tie_word_embeddings=True, rope_parameters=rope))
    for parameter in model.parameters():
        if parameter.ndim == 1:
            parameter.uniform_(0.5, 1.5)
        else:
            parameter.normal_(0, parameter.shape[1] ** -0.5)
    model.to(torch.bfloat16).save_pretrained(folder)
    save_tokenizer(folder, sizes["vocab_size"])


@torch.no_grad()
def main(out, folder, size=None):
    if size:
        save_model(folder, size)
    model = Qwen3ForCausalLM.from_pretrained(folder, dtype=torch.float32)
    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
    prompt = tokenizer.encode(PROMPT).ids
    tokens = model.generate(torch.tensor([prompt]), max_new_tokens=STEPS, do_sample=False)
    new = tokens[0, len(prompt) :].tolist()
    logits = model(tokens).logits[0].numpy()
    np.savez(
        out, prompt=PROMPT, tokens=tokens[0], new=new, text=tokenizer.decode(new), logits=logits
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
