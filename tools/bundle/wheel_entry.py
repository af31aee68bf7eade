"""The wheel's `trainmark` command. It says where PyTorch is, and then becomes the real program."""

import importlib.util
import os
import signal
import sys
from pathlib import Path


def main() -> None:
    torch = importlib.util.find_spec("torch")
    if torch and torch.origin:
        os.environ["TRAINMARK_LIBTORCH"] = str(Path(torch.origin).parent)
    # Python ignores these signals, and the program would inherit that.
    for number in [signal.SIGPIPE, signal.SIGXFSZ]:
        signal.signal(number, signal.SIG_DFL)
    program = Path(__file__).parent / "bin/trainmark"
    os.execv(program, [str(program), *sys.argv[1:]])
