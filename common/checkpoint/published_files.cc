#include "common/checkpoint/published_files.h"

#include <fnmatch.h>
#include <cstdint>
#include <set>
#include <string>

#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/json_parser.h"

namespace trainmark {
namespace {

constexpr int64_t kMaxJsonValues = 1'000'000;
constexpr int64_t kMaxJsonBytes = 100'000'000;

absl::StatusOr<Json> ReadJsonObject(const Path& file) {
  if (std::error_code unreadable;
      is_regular_file(file, unreadable) && file_size(file) > kMaxJsonBytes) {
    return BadInput("%s has more than %d bytes", file.string(), kMaxJsonBytes);
  }
  TM_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(file));
  TM_RETURN_IF_ERROR(At(file.string(), CheckJsonSize(text, kMaxJsonValues)));
  absl::StatusOr<Json> object = ParseJsonObject(text);
  TM_RETURN_IF_ERROR(At(file.string(), object.status()));
  return object;
}

absl::StatusOr<std::vector<Path>> ShardsOf(const Path& index) {
  TM_ASSIGN_OR_RETURN(const Json contents, ReadJsonObject(index));
  std::set<Path> shards;
  for (const Json& shard : contents.value("weight_map", Json::object())) {
    if (!shard.is_string() || Path(shard.get<std::string>()).has_parent_path()) {
      return BadInput("%s: its weight_map has %s, which is not the name of a file", index.string(),
                      ToText(shard));
    }
    shards.insert(index.parent_path() / shard.get<std::string>());
  }
  if (shards.empty())
    return BadInput("%s has no weight_map, so it is not the index of a model", index.string());
  return std::vector(shards.begin(), shards.end());
}

}  // namespace

absl::StatusOr<std::vector<Path>> FindWeightFiles(const Path& path) {
  if (!IsFolder(path)) return path.extension() == ".json" ? ShardsOf(path) : std::vector{path};
  TM_ASSIGN_OR_RETURN(const auto entries, ListFolder(path));
  for (const std::string_view pattern :
       {"model.safetensors.index.json", "model.safetensors", "*.safetensors.index.json",
        "*.safetensors", "pytorch_model.bin.index.json", "pytorch_model.bin", "*.pth"}) {
    std::vector<Path> matches;
    for (const Path& entry : entries) {
      if (fnmatch(std::string(pattern).c_str(), entry.filename().c_str(), 0) == 0)
        matches.push_back(entry);
    }
    if (matches.size() > 1) {
      return BadInput("%s has both %s and %s, and no index of them; name one file", path.string(),
                      matches[0].filename().string(), matches[1].filename().string());
    }
    if (!matches.empty() && !IsFolder(matches[0])) return FindWeightFiles(matches[0]);
  }
  return std::vector<Path>();
}

absl::StatusOr<Json> ReadJsonBesideWeights(const Path& path, std::string_view name) {
  const std::string weights = path.filename();
  const bool published =
      weights.starts_with("model.safetensors") || weights.starts_with("pytorch_model.bin");
  const Path file = (IsFolder(path) ? path : path.parent_path()) / name;
  return (IsFolder(path) || published) && Exists(file) ? ReadJsonObject(file) : Json::object();
}

}  // namespace trainmark
