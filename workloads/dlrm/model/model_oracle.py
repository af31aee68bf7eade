"""Both DLRMs in plain PyTorch, in doubles and with dense tables, trained for a few steps.

The tensors of the cross variant are named by TorchRec's own model, which must give the same logits.
"""

import itertools
import sys

import torch
import torchrec
from safetensors.torch import save_file
from torch import nn
from torch.nn import functional
from torchrec.models.dlrm import DLRM_DCN

WIDTH, BATCH, STEPS = 16, 384, 4
ROWS = [3 + 41 * (i % 7) ** 2 for i in range(26)]


def layers(*widths):
    pairs = [(nn.Linear(a, b), nn.ReLU()) for a, b in itertools.pairwise(widths)]
    return nn.Sequential(*itertools.chain(*pairs))


class Original(nn.Module):
    def __init__(self):
        super().__init__()
        self.emb_l = nn.ModuleList(nn.Embedding(rows, WIDTH) for rows in ROWS)
        self.bot_l = layers(13, 24, WIDTH)
        self.top_l = layers(WIDTH + 351, 40, 20).append(nn.Linear(20, 1))
        for table in self.emb_l:
            nn.init.uniform_(table.weight, -0.3, 0.3)

    def forward(self, dense, ids):
        vectors = [self.bot_l(dense)]
        vectors += [table(own).sum(1) for table, own in zip(self.emb_l, ids, strict=True)]
        dots = [(vectors[i] * vectors[j]).sum(1, True) for i in range(27) for j in range(i)]
        return self.top_l(torch.cat([vectors[0], *dots], 1)).squeeze(1)


def dcn_logits(model, dense, ids):
    tables = model.sparse_arch.embedding_bag_collection.embedding_bags.values()
    sums = [table.weight[own].sum(1) for table, own in zip(tables, ids, strict=True)]
    first = x = torch.cat([model.dense_arch(dense), *sums], 1)
    cross = model.inter_arch.crossnet
    for down, up, bias in zip(cross.V_kernels, cross.W_kernels, cross.bias, strict=True):
        x = first * (x @ down.T @ up.T + bias) + x
    return model.over_arch(x).squeeze(1)


def new_dcn():
    names = [f"cat_{i}" for i in range(26)]
    tables = [
        torchrec.EmbeddingBagConfig(rows, WIDTH, f"t_{name}", feature_names=[name])
        for rows, name in zip(ROWS, names, strict=True)
    ]
    model = DLRM_DCN(torchrec.EmbeddingBagCollection(tables), 13, [24, WIDTH], [40, 20, 1], 2, 8)
    dense, ids = torch.rand(5, 13), [torch.randint(rows, (5, 2)) for rows in ROWS]
    features = torchrec.KeyedJaggedTensor(
        names, torch.cat(ids).flatten(), lengths=torch.full([5 * 26], 2)
    )
    torch.testing.assert_close(dcn_logits(model, dense, ids), model(dense, features).squeeze(1))
    return model


def draw_batch(model, forward, sizes):
    """One in which no ReLU's input is so near zero that rounding could change its gradient."""
    nearest = []
    hooks = [
        layer.register_forward_hook(lambda _, __, output: nearest.append(output.abs().min()))
        for layer in model.modules()
        if isinstance(layer, nn.Linear)
    ]
    while not nearest or min(nearest) < 2e-6:
        nearest.clear()
        dense = 4 * torch.rand(BATCH, 13)
        ids = [torch.randint(rows, (BATCH, size)) for rows, size in zip(ROWS, sizes, strict=True)]
        forward(model, dense.double(), ids)
    for hook in hooks:
        hook.remove()
    return dense, ids


def train(variant, model, forward, optimizer, sizes):
    def keep(prefix, named):
        tensors.update({f"{variant}/{prefix}/{name}": x.detach().clone() for name, x in named})

    keep("first", model.named_parameters())
    for step in range(STEPS):
        dense, ids = draw_batch(model, forward, sizes)
        labels = (torch.rand(BATCH) < 0.3).float()
        logits = forward(model, dense.double(), ids)
        optimizer.zero_grad()
        functional.binary_cross_entropy_with_logits(logits, labels.double()).backward()
        optimizer.step()
        batch = {"dense": dense, "labels": labels, "ids": torch.cat(ids, 1).int(), "logits": logits}
        keep(step, batch.items())
        keep(f"{step}/gradient", [(name, x.grad) for name, x in model.named_parameters()])
    keep("last", model.named_parameters())


torch.manual_seed(0)
tensors = {}
dot, cross = Original().double(), new_dcn().double()
train("dot", dot, Original.forward, torch.optim.SGD(dot.parameters(), 0.125), [1] * 26)
adagrad = torch.optim.Adagrad(cross.parameters(), 2**-7, eps=2**-20)
train("cross", cross, dcn_logits, adagrad, [1 + i % 4 for i in range(26)])
save_file(tensors, sys.argv[1])
