// The headers that are precompiled for every target that uses LibTorch. torch/torch.h is left out:
// the virtual functions of its layers and optimizers are instantiated anew in each file, for 2 s.

#include "ATen/autocast_mode.h"
#include "tools/build/base_pch.h"
#include "torch/autograd.h"
#include "torch/nn/module.h"
#include "torch/types.h"
