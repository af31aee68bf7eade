#include "workloads/video/model/forecaster.h"

#include "common/base/parallel.h"
#include "workloads/video/data/actions.h"
#include "workloads/video/data/noise.h"

namespace trainmark::video {

RolloutState RolloutState::Select(const torch::Tensor& rows) const {
  const torch::Tensor on_device = rows.to(context.device());
  return {context.index_select(0, on_device),
          has_actions.index_select(0, on_device),
          robots.defined() ? robots.index_select(0, on_device) : robots,
          poses.index_select(0, rows),
          ids.index_select(0, rows),
          offset};
}

torch::Tensor Forecaster::Jump(const RolloutState& state, int64_t offset) const {
  const torch::Device device = state.context.device();
  const torch::Tensor actions =
      ActionBetween(state.poses.select(1, state.offset), state.poses.select(1, offset));
  Conditions conditions = {.context = state.context,
                           .has_actions = state.has_actions,
                           .offsets = torch::full_like(state.has_actions, offset - state.offset),
                           .actions = actions.to(device),
                           .robots = state.robots};
  network_.AddMotion(conditions);
  const torch::Tensor last = conditions.BaseFrames();
  std::vector<RandomStream> streams;
  streams.reserve(last.size(0));
  for (const torch::Tensor& id : state.ids.unbind()) {
    streams.emplace_back(key_, offset, id.item<int64_t>());
  }
  const auto draw_noise = [&] {
    std::vector<torch::Tensor> rows(streams.size());
    ParallelFor(rows.size(),
                [&](int64_t i) { rows[i] = RandomNormals(streams[i], last.sizes().slice(1)); });
    return torch::stack(rows).to(device);
  };
  const auto denoise = [&](const torch::Tensor& noisy, const torch::Tensor& timesteps) {
    return network_.Forward(noisy, timesteps, conditions);
  };
  const torch::Tensor frames = diffusion_.Sample(denoise, last, draw_noise);
  TORCH_CHECK(frames.isfinite().all().item<bool>(),
              "a predicted frame is not finite; try precision=fp32");
  return codec_.Decode(frames);
}

torch::Tensor Forecaster::Advance(RolloutState& state, int64_t frames) const {
  torch::Tensor pixels = Jump(state, state.offset + frames);
  state.context = torch::cat({state.context.slice(1, 1), codec_.Encode(pixels).unsqueeze(1)}, 1);
  state.offset += frames;
  return pixels;
}

}  // namespace trainmark::video
