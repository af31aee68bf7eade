"""The loss, gradients and running statistics of a torchvision ResNet for one batch.

They are computed in doubles, and again in floats to show how much of a difference rounding makes.
"""

import copy
import sys

import torch
import torchvision
from safetensors.torch import save_file
from torch import nn


def pad_as_tensorflow(model):
    for name, module in model.named_modules():
        if name == "maxpool" or (name.endswith(".conv2") and module.stride == (2, 2)):
            module.padding = (0, 0)
            # Both follow a ReLU, so zeros serve the pooling too.
            module.register_forward_pre_hook(lambda _, x: nn.functional.pad(x[0], (0, 1, 0, 1)))


def stride_on_first_convolution(model):
    for block in model.modules():
        if isinstance(block, torchvision.models.resnet.Bottleneck):
            block.conv1.stride, block.conv2.stride = block.conv2.stride, block.conv1.stride


def results(model, images, labels, prefix):
    loss = nn.functional.cross_entropy(model(images), labels)
    loss.backward()
    found = {"loss": loss.detach(), **dict(model.named_buffers())}
    found |= {name: parameter.grad for name, parameter in model.named_parameters()}
    return {prefix + name: tensor.contiguous() for name, tensor in found.items()}


torch.manual_seed(0)
variant = sys.argv[2]
model = torchvision.models.resnet18() if variant == "basic" else torchvision.models.resnet50()
if variant == "same":
    pad_as_tensorflow(model)
if variant == "v1":
    stride_on_first_convolution(model)
for name, module in model.named_modules():
    if isinstance(module, nn.BatchNorm2d):
        # Weak residual branches, as in a trained network, keep rounding errors from growing.
        nn.init.uniform_(module.weight, *((0.1, 0.2) if name.endswith("bn3") else (0.5, 1.5)))
        nn.init.normal_(module.bias, std=0.1)

images, labels = torch.randn(4, 3, 96, 96), torch.randint(1000, (4,))
tensors = {"images": images, "labels": labels}
tensors |= {"start/" + name: tensor.clone() for name, tensor in model.state_dict().items()}
tensors |= results(copy.deepcopy(model).double(), images.double(), labels, "double/")
tensors |= results(model, images, labels, "float/")
save_file(tensors, sys.argv[1])
