"""Two sets of features, and their Fréchet distance by SciPy.

The few have singular covariances, whose root is taken through the singular values of the features.
"""

import sys

import numpy as np
from safetensors.numpy import save_file
from scipy import linalg

random = np.random.default_rng(1)
tensors = {}
for name, (count, width) in {"many": (301, 64), "few": (41, 256)}.items():
    a = random.normal(3, 1, (count, width)) @ random.normal(0, 0.3, (width, width))
    b = random.normal(2, 2, (count, width)) @ random.normal(0, 0.2, (width, width))
    first, second = np.cov(a.T), np.cov(b.T)
    if name == "many":
        root = np.trace(linalg.sqrtm(first @ second)).real
    else:
        root = linalg.svdvals((a - a.mean(0)) @ (b - b.mean(0)).T).sum() / (count - 1)
    distance = np.sum((a.mean(0) - b.mean(0)) ** 2) + np.trace(first + second) - 2 * root
    tensors |= {f"{name}/a": a, f"{name}/b": b, f"{name}/distance": np.array([distance])}
save_file(tensors, sys.argv[1])
