"""torchvision's evaluation transform of every tenth image below a folder, by path."""

import sys
from pathlib import Path

from PIL import Image
from safetensors.torch import save_file
from torchvision import transforms

transform = transforms.Compose(
    [transforms.Resize(256), transforms.CenterCrop(224), transforms.PILToTensor()]
)
tensors = {
    str(path): transform(Image.open(path).convert("RGB")).permute(1, 2, 0).contiguous()
    for path in sorted(Path(sys.argv[2]).glob("*/*"))[::10]
}
save_file(tensors, sys.argv[1])
