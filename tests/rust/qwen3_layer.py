"""What transformers makes of a small Qwen3's first layer. Run by the oracle's Python.

qwen3_layer.py FOLDER TOKEN...: saves the model in FOLDER, and the layer's output as y.npy there.
"""

import sys

import numpy as np
import torch
from qwen3.reference import RANDOM, save_model
from transformers import AutoModelForCausalLM

folder, *tokens = sys.argv[1:]
with torch.no_grad():
    save_model(folder, *RANDOM["tiny"])
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    states = model(torch.tensor([list(map(int, tokens))]), output_hidden_states=True).hidden_states
np.save(f"{folder}/y.npy", states[1][0].numpy())
