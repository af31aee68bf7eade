#include "workloads/llama/eval/generate.h"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "common/base/random.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/device/precision.h"
#include "common/text/text_reader.h"
#include "workloads/llama/config.pb.h"
#include "workloads/llama/data/text/codec.h"
#include "workloads/llama/data/text/record.h"
#include "workloads/llama/data/text/text_files.h"
#include "workloads/llama/model/shape.h"

namespace trainmark::llama {
namespace {

// `logits` is on the host, and `uniform` is in [0, 1).
Token Choose(const torch::Tensor& logits, const GenerationConfig& config, double uniform) {
  if (config.temperature() == 0) return logits.argmax().item<int64_t>();
  const auto [sorted, tokens] = logits.sort(/*stable=*/true, 0, /*descending=*/true);
  const torch::Tensor kept =
      sorted.slice(0, 0, config.has_top_k() ? config.top_k() : INT64_MAX).to(torch::kDouble);
  const torch::Tensor sums = ((kept - kept[0]) / config.temperature()).softmax(0).cumsum(0);
  const std::span all(sums.const_data_ptr<double>(), sums.numel());
  const auto last = std::lower_bound(all.begin(), all.end() - 1, config.top_p());
  return tokens[std::upper_bound(all.begin(), last, uniform * *last) - all.begin()].item<int64_t>();
}

class Generator {
 public:
  Generator(const WorkloadContext& context, Decoder& model)
      : config_(context.config.Get<LlamaConfig>()),
        key_(context.seed, "generate"),
        codec_(Codec::Open(config_.input())),
        model_(model) {
    if (codec_.ok()) stops_ = codec_->stops;
    if (config_.input().has_end_token()) stops_.push_back(config_.input().end_token());
  }

  // Returns the fields of a prompt's record but its place.
  absl::StatusOr<Json> Continue(const Record& record) {
    if (!record.tokens) TM_RETURN_IF_ERROR(codec_.status());
    TM_ASSIGN_OR_RETURN(const std::vector<Token> prompt,
                        record.tokens ? PromptOf(*record.tokens) : codec_->EncodePrompt(record));
    TM_RETURN_IF_ERROR(Check(prompt));
    const GenerationConfig& options = config_.generation();
    Decoder::Generation generation = model_.BeginGeneration(prompt.size() + options.max_tokens());
    RandomStream random(key_, /*round=*/0, prompts_++);
    std::vector<int64_t> next(prompt.begin(), prompt.end());
    std::vector<Token> tokens;
    bool ended = false;
    while (!ended && std::ssize(tokens) < options.max_tokens()) {
      const torch::Tensor input =
          torch::tensor(next, torch::kLong).unsqueeze(0).to(model_.weights().device());
      // The vocabulary may have been padded with tokens that stand for nothing.
      const torch::Tensor logits =
          model_.NextLogits(input, generation)
              .slice(0, 0, codec_.ok() ? codec_->tokenizer.size() : INT64_MAX)
              .cpu();
      if (!logits.isfinite().all().item<bool>()) return NonFiniteOutputError("generating");
      const Token token = Choose(logits, options, random.Uniform());
      ended = std::ranges::count(stops_, token) > 0;
      if (!ended) tokens.push_back(token);
      next = {token};
    }
    return Json{{"prompt",
                 record.tokens ? TextOf(prompt) : Json(record.text ? *record.text : *record.input)},
                {"text", TextOf(tokens)},
                {"tokens", tokens},
                {"ended", ended}};
  }

 private:
  Json TextOf(const std::vector<Token>& tokens) const {
    return codec_.ok() ? Json(codec_->tokenizer.Decode(tokens)) : Json();
  }

  absl::Status Check(const std::vector<Token>& prompt) const {
    if (prompt.empty()) return BadInput("the prompt is empty");
    if (std::ssize(prompt) > config_.input().sequence_length()) {
      return BadInput(
          "the prompt has %d tokens; shorten it, or raise input.sequence_length from %d",
          prompt.size(), config_.input().sequence_length());
    }
    const int64_t vocabulary = Shape(config_.model()).vocabulary;
    if (std::cmp_less(std::ranges::max(prompt), vocabulary)) return absl::OkStatus();
    return BadInput(
        "the prompt has the token %d, which is outside the model's vocabulary of %d; check the "
        "tokenizer",
        std::ranges::max(prompt), vocabulary);
  }

  const LlamaConfig config_;
  const RandomKey key_;
  const absl::StatusOr<Codec> codec_;
  std::vector<Token> stops_;
  Decoder& model_;
  int64_t prompts_ = 0;
};

}  // namespace

absl::Status ContinuePrompts(const WorkloadContext& context, std::span<const Path> files,
                             Decoder& model, absl::FunctionRef<absl::Status(const Json&)> emit) {
  Generator generator(context, model);
  RecordParser parser;
  bool has_prompts = false;
  for (const Path& file : files) {
    const auto answer = [&](std::string_view line, int64_t number) -> absl::Status {
      has_prompts = true;
      TM_ASSIGN_OR_RETURN(const Record record, TextFormatOf(file) == TextFormat::kPlain
                                                   ? Record{.text = line}
                                                   : parser.Parse(line));
      TM_ASSIGN_OR_RETURN(const Json fields, generator.Continue(record));
      Json result = {{"file", file.string()}, {"line", number}};
      result.update(fields);
      return emit(result);
    };
    TM_ASSIGN_OR_RETURN(TextReader reader, TextReader::Open(file));
    while (!reader.done()) {
      TM_ASSIGN_OR_RETURN(const TextChunk chunk, reader.Next(WholeLines));
      TM_RETURN_IF_ERROR(ForEachLine(file, chunk, answer));
    }
  }
  return has_prompts ? absl::OkStatus() : BadInput("%s holds no prompts", context.data.string());
}

}  // namespace trainmark::llama
