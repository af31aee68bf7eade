"""Made-up click logs, in the forms that Criteo's come in."""

import numpy as np

# Of the preset `tiny`.
MULTI_HOT = [3, 2, 1, 2, 1, 1, 1, 1, 1, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 16, 3, 1, 1, 1, 1]


class Clicks:
    """Rows whose label mostly follows the first id. A zero is written as an empty field."""

    def __init__(self, size, seed=0, vocabulary=40):
        random = np.random.default_rng(seed)
        self.counts = random.integers(-3, 50, (size, 13))
        picks = random.integers(vocabulary, size=(size, 26))
        self.ids = picks * 0x9E3779B1 % 2**32
        self.labels = (picks[:, 0] % 2 ^ (random.random(size) < 0.1)).astype(np.int32)

    def lines(self, separator="\t"):
        return [
            separator.join(
                [str(label)]
                + [str(count or "") for count in counts]
                + [f"{id:08x}" if id else "" for id in ids]
            )
            for label, counts, ids in zip(self.labels, self.counts, self.ids, strict=True)
        ]

    def text(self):
        return "\n".join(self.lines()) + "\n"

    def write(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.text())
        return path

    def write_arrays(self, folder, stem):
        """As torchrec does, but for the ids, which stay as `input.ids=hashed` takes them."""
        folder.mkdir(exist_ok=True)
        with np.errstate(divide="ignore"):
            np.save(folder / f"{stem}_dense.npy", np.log(self.counts + 3).astype(np.float32))
        np.save(folder / f"{stem}_sparse.npy", self.ids.astype(np.int32))
        np.save(folder / f"{stem}_labels.npy", self.labels[:, None])
