"""Scores, labels and scikit-learn's AUC for them."""

import sys

import numpy as np
from safetensors.numpy import save_file
from sklearn.metrics import roc_auc_score

random = np.random.default_rng(0)
size = 100_003
tensors = {}
for balance, share in {"rare": 0.03, "common": 0.9}.items():
    labels = random.random(size) < share
    logits = (random.normal(size=size) + labels).astype(np.float32)
    cases = {
        "distinct": logits,
        "tied": np.round(logits),  # Both zeros are among them.
        "equal": np.zeros_like(logits),
        "saturated": 100 * logits,
        "extreme": np.sign(logits) * np.finfo(np.float32).max,
    }
    for name, scores in cases.items():
        tensors[f"{balance} {name}/scores"] = scores
        tensors[f"{balance} {name}/labels"] = labels
        tensors[f"{balance} {name}"] = np.array(roc_auc_score(labels, scores.astype(np.float64)))
save_file(tensors, sys.argv[1])
