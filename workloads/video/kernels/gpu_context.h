// The GPU kernels of context.h. Launch a thread for each pack of each part of each window. A thread
// keeps the vectors of several goals in registers, so that it reads the context once for them all.

#ifndef TRAINMARK_WORKLOADS_VIDEO_KERNELS_GPU_CONTEXT_H_
#define TRAINMARK_WORKLOADS_VIDEO_KERNELS_GPU_CONTEXT_H_

#include <cstdint>

#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"
#include "workloads/video/kernels/context_pass.h"

namespace trainmark::gpu {

inline constexpr int kGoalsAtOnce = 4;

// What one thread works on. Its methods return indices of packs.
struct ContextColumn {
  TM_DEVICE ContextColumn(const video::ContextPass& pass, ThreadIndex place)
      : packs(pass.width / kPackSize), tokens(pass.tokens), goals(pass.goals) {
    const int64_t index = int64_t{place.block} * kThreads + place.thread;
    pack = index % packs;
    part = index / packs % pass.parts();
    window = index / packs / pass.parts();
  }

  TM_DEVICE int64_t InContext(int token) const { return (window * tokens + token) * packs + pack; }
  // The index in a [windows * goals, rows, width] tensor.
  TM_DEVICE int64_t InGoal(int goal, int rows = 1, int row = 0) const {
    return ((window * goals + goal) * rows + row) * packs + pack;
  }

  int packs;
  int tokens;
  int goals;
  int pack;
  int part;
  int64_t window;
};

template <typename T>
struct ModulateContext {
  TM_DEVICE void Run(ThreadIndex place) const {
    const ContextColumn column(pass, place);
    if (column.window >= pass.windows) return;
    for (int first = 0; first < pass.goals; first += kGoalsAtOnce) RunGoals(column, first);
  }

  TM_DEVICE void RunGoals(const ContextColumn& column, int first) const {
    Pack<float> scales[kGoalsAtOnce] = {}, shifts[kGoalsAtOnce] = {};
    TM_UNROLL
    for (int g = 0; g < kGoalsAtOnce; ++g) {
      if (first + g >= pass.goals) continue;
      scales[g] = Packs<float>(pass.scale)[column.InGoal(first + g)];
      shifts[g] = Packs<float>(pass.shift)[column.InGoal(first + g)];
    }
    for (int token = column.part * pass.kTokensInPart; token < pass.EndOf(column.part); ++token) {
      const Pack<float> n = Packs<float>(pass.normalized)[column.InContext(token)];
      TM_UNROLL
      for (int g = 0; g < kGoalsAtOnce; ++g) {
        if (first + g >= pass.goals) continue;
        Pack<T> out;
        TM_UNROLL
        for (int i = 0; i < kPackSize; ++i) out.Set(i, n[i] * (1 + scales[g][i]) + shifts[g][i]);
        Packs<T>(pass.modulated)[column.InGoal(first + g, pass.tokens, token)] = out;
      }
    }
  }

  video::ContextPass pass;
};

template <typename T>
struct ModulateContextBackward {
  TM_DEVICE void Run(ThreadIndex place) const {
    const ContextColumn column(pass, place);
    if (column.window >= pass.windows) return;
    for (int first = 0; first < pass.goals; first += kGoalsAtOnce) RunGoals(column, first);
  }

  TM_DEVICE void RunGoals(const ContextColumn& column, int first) const {
    const float* earlier = first == 0 ? pass.passed_gradient : pass.normalized_gradient;
    Pack<float> scales[kGoalsAtOnce] = {};
    Pack<float> grad_shifts[kGoalsAtOnce] = {}, grad_scales[kGoalsAtOnce] = {};
    TM_UNROLL
    for (int g = 0; g < kGoalsAtOnce; ++g) {
      if (first + g < pass.goals) scales[g] = Packs<float>(pass.scale)[column.InGoal(first + g)];
    }
    for (int token = column.part * pass.kTokensInPart; token < pass.EndOf(column.part); ++token) {
      const Pack<float> n = Packs<float>(pass.normalized)[column.InContext(token)];
      Pack<float> dn = {};
      if (earlier != nullptr) dn = Packs<float>(earlier)[column.InContext(token)];
      Pack<T> dy[kGoalsAtOnce] = {};
      TM_UNROLL
      for (int g = 0; g < kGoalsAtOnce; ++g) {
        if (first + g >= pass.goals) continue;
        dy[g] = Packs<T>(pass.modulated_gradient)[column.InGoal(first + g, pass.tokens, token)];
      }
      TM_UNROLL
      for (int g = 0; g < kGoalsAtOnce; ++g) {
        TM_UNROLL
        for (int i = 0; i < kPackSize; ++i) {
          dn.values[i] += dy[g][i] * (1 + scales[g][i]);
          grad_shifts[g].values[i] += dy[g][i];
          grad_scales[g].values[i] += dy[g][i] * n[i];
        }
      }
      Packs<float>(pass.normalized_gradient)[column.InContext(token)] = dn;
    }
    TM_UNROLL
    for (int g = 0; g < kGoalsAtOnce; ++g) {
      if (first + g >= pass.goals) continue;
      const int64_t index = column.InGoal(first + g, pass.parts(), column.part);
      Packs<float>(pass.shift_gradients)[index] = grad_shifts[g];
      Packs<float>(pass.scale_gradients)[index] = grad_scales[g];
    }
  }

  video::ContextPass pass;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_WORKLOADS_VIDEO_KERNELS_GPU_CONTEXT_H_
