"""PyTorch's side of the DLRM benchmark: DLRM-DCNv2 at MLPerf's sizes, with capped tables."""

import argparse
import itertools
from collections.abc import Callable

import dlrm_clicks
import peer
import torch
from torch import nn

WIDTH = 128
RANK = 512
RATE = 0.004
EPSILON = 1e-8
# fmt: off
TABLE_ROWS = [
    40000000, 39060, 17295, 7424, 20265, 3, 7122, 1543, 63, 40000000, 3067956, 405282, 10,
    2209, 11938, 155, 4, 976, 14, 40000000, 40000000, 40000000, 590152, 12973, 108, 36,
]
# fmt: on

# Returns the sums of a batch's ids as [N, 26 * WIDTH], and the update that follows backward.
Tables = tuple[Callable[[list[torch.Tensor]], torch.Tensor], Callable[[], object]]


def layers(*widths: int) -> nn.Sequential:
    pairs = [(nn.Linear(a, b), nn.ReLU(inplace=True)) for a, b in itertools.pairwise(widths)]
    return nn.Sequential(*itertools.chain(*pairs))


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        joined = (len(TABLE_ROWS) + 1) * WIDTH
        self.bottom = layers(13, 512, 256, WIDTH)
        self.cross = nn.ModuleList(
            nn.Sequential(nn.Linear(joined, RANK, bias=False), nn.Linear(RANK, joined))
            for _ in range(3)
        )
        self.top = layers(joined, 1024, 1024, 512, 256).append(nn.Linear(256, 1))

    def forward(self, dense: torch.Tensor, sums: torch.Tensor) -> torch.Tensor:
        bottom = self.bottom(dense)
        # Left to autocast, the cross network's sums and products would be in fp32.
        first = x = torch.cat([bottom, sums.to(bottom.dtype)], 1)
        for layer in self.cross:
            x = torch.addcmul(x, first, layer(x))
        logits: torch.Tensor = self.top(x).squeeze(1)
        return logits


def sparse_bags(rows: list[int], device: str) -> Tables:
    bags = [nn.EmbeddingBag(size, WIDTH, mode="sum", sparse=True, device=device) for size in rows]
    for bag, size in zip(bags, rows, strict=True):
        nn.init.uniform_(bag.weight, -(size**-0.5), size**-0.5)
    optimizer = torch.optim.Adagrad([bag.weight for bag in bags], lr=RATE, eps=EPSILON)

    def update() -> None:
        optimizer.step()
        optimizer.zero_grad()

    return lambda ids: torch.cat([bag(own) for bag, own in zip(bags, ids, strict=True)], 1), update


def torchrec_bags(rows: list[int], batch: int) -> Tables:
    """FBGEMM's tables, which take Adagrad's step within backward."""
    import torchrec

    names = [f"table_{i}" for i in range(len(rows))]
    tables = torchrec.modules.fused_embedding_modules.FusedEmbeddingBagCollection(
        [
            torchrec.EmbeddingBagConfig(size, WIDTH, name, feature_names=[name])
            for size, name in zip(rows, names, strict=True)
        ],
        torch.optim.Adagrad,
        {"lr": RATE, "eps": EPSILON},
        device=torch.device("cpu"),
    )
    lengths = torch.tensor(dlrm_clicks.MULTI_HOT).repeat_interleave(batch)

    def embed(ids: list[torch.Tensor]) -> torch.Tensor:
        values = torch.cat([own.flatten() for own in ids])
        sums: torch.Tensor = tables(
            torchrec.KeyedJaggedTensor(names, values, lengths=lengths)
        ).values()
        return sums

    return embed, lambda: None


def training_step(arguments: argparse.Namespace) -> Callable[[], object]:
    device, batch = arguments.device, arguments.batch
    torch.backends.cuda.matmul.allow_tf32 = arguments.precision != "fp32"
    rows = [min(size, arguments.rows) for size in TABLE_ROWS]
    create_batches = dlrm_clicks.read if arguments.data else dlrm_clicks.generate
    batches = itertools.cycle(create_batches(rows, arguments))
    fused = arguments.variant.startswith("torchrec")
    embed, update = torchrec_bags(rows, batch) if fused else sparse_bags(rows, device)
    network = Network().to(device)
    forward: Callable[..., torch.Tensor] = network
    mode = peer.COMPILE_MODES.get(arguments.variant.removeprefix("torchrec-"))
    if mode:
        # The compiler takes no sparse gradients, so the tables stay outside.
        forward = torch.compile(network, mode=mode)
    # PyTorch has a fused Adagrad only for the CPU.
    optimizer = torch.optim.Adagrad(
        network.parameters(), lr=RATE, eps=EPSILON, fused=device == "cpu" or None
    )

    def step() -> None:
        dense, ids, labels = next(batches)
        optimizer.zero_grad()
        with torch.autocast(device, torch.bfloat16, enabled=arguments.precision == "bf16"):
            loss = nn.functional.binary_cross_entropy_with_logits(
                forward(dense, embed(ids)), labels
            )
        torch.autograd.backward(loss)
        optimizer.step()
        update()

    return step


def main() -> None:
    parser = peer.new_parser(
        __doc__, ["eager", *peer.COMPILE_MODES, "torchrec", "torchrec-compile"]
    )
    parser.add_argument("--rows", type=int, required=True)
    peer.measure(training_step, parser.parse_args())


if __name__ == "__main__":
    main()
