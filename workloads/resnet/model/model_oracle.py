"""The loss, gradients and running statistics of a torchvision ResNet for one batch, in doubles.

A ReLU or a maximum that rounding tips the other way changes gradients by a part in a hundred, which
would hide real faults. So the biases and the images are chosen to leave no such close call.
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


def has_close_maximum(model, images):
    stem = copy.deepcopy(nn.Sequential(model.conv1, model.bn1))(images)
    # Every 3x3 window, which covers both ways of padding.
    best = stem.unfold(2, 3, 1).unfold(3, 3, 1).flatten(-2).topk(2).values
    return ((best[..., 0] > 0) & (best[..., 0] - best[..., 1] < 5e-6)).any()


def move_relus_into_gaps(model, images):
    """Shifts each channel's bias so that zero lies in a wide gap between the ReLU's inputs."""
    probe = copy.deepcopy(model)
    norms = []

    def shift(_, inputs):
        values = inputs[0].transpose(0, 1).flatten(1).sort().values
        middles = (values[:, 1:] + values[:, :-1]) / 2
        best = (values.diff() / (middles.abs() + 0.1)).argmax(1, keepdim=True)
        middle = middles.gather(1, best).squeeze(1)
        norms[-1].bias -= middle
        return inputs[0] - middle[:, None, None]

    for module in probe.modules():
        if isinstance(module, nn.BatchNorm2d):
            module.register_forward_hook(lambda norm, *_: norms.append(norm))
        if isinstance(module, nn.ReLU):
            module.register_forward_pre_hook(shift)
    probe(images)
    for parameter, shifted in zip(model.parameters(), probe.parameters(), strict=True):
        parameter.copy_(shifted)


torch.manual_seed(0)
variant = sys.argv[2]
if variant == "resnet50":
    model = torchvision.models.resnet50()
elif variant == "basic":
    model = torchvision.models.resnet18()
else:
    # These differ from ResNet-50 only in the first block of a stage.
    model = torchvision.models.ResNet(torchvision.models.resnet.Bottleneck, [2, 2, 1, 1])
if variant == "same":
    pad_as_tensorflow(model)
if variant == "v1":
    stride_on_first_convolution(model)
for name, module in model.named_modules():
    if isinstance(module, nn.BatchNorm2d):
        # Weak residual branches, as in a trained network, keep rounding errors from growing.
        nn.init.uniform_(module.weight, *((0.1, 0.2) if name.endswith("bn3") else (0.5, 1.5)))
        nn.init.normal_(module.bias, std=0.1)

with torch.no_grad():
    images, labels = torch.randn(4, 3, 64, 64), torch.randint(1000, (4,))
    while has_close_maximum(model, images):
        images.normal_()
    move_relus_into_gaps(model, images)

tensors = {"images": images, "labels": labels}
tensors |= {"start/" + name: tensor.clone() for name, tensor in model.state_dict().items()}
loss = nn.functional.cross_entropy(model.double()(images.double()), labels)
loss.backward()
tensors |= {"loss": loss.detach(), **dict(model.named_buffers())}
tensors |= {name: parameter.grad.contiguous() for name, parameter in model.named_parameters()}
save_file(tensors, sys.argv[1])
