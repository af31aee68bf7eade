#include "common/checkpoint/stored_state.h"

#include <algorithm>
#include <ranges>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/base/mapped_file.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark {
namespace {

using Pieces = std::vector<StoredState::Piece>;

// Keeps a piece that has been read from adding to the process's resident memory.
void Release(const StoredState::Piece& piece) {
  if (piece.is_mapped) MappedFile::Release(ToRaw(piece.rows).bytes);
}

std::vector<int64_t> WholeShape(const Pieces& pieces) {
  std::vector<int64_t> shape = pieces[0].rows.sizes().vec();
  for (size_t i = 1; i < pieces.size(); ++i) shape.at(0) += pieces[i].rows.size(0);
  return shape;
}

std::vector<int64_t> WholeShape(const State::Entry& entry) {
  std::vector<int64_t> shape = entry.value.sizes().vec();
  if (entry.rows) shape[0] = entry.rows->total;
  return shape;
}

void Copy(const Pieces& pieces, const State::Entry& entry) {
  if (entry.value.dim() == 0) {
    entry.value.copy_(pieces[0].rows);
    return;
  }
  // Where each piece starts, counted from the first row that this rank holds.
  int64_t start = entry.rows ? -entry.rows->first : 0;
  for (const StoredState::Piece& piece : pieces) {
    const int64_t begin = std::max<int64_t>(start, 0);
    const int64_t end = std::min(start + piece.rows.size(0), entry.value.size(0));
    if (begin < end) {
      entry.value.slice(0, begin, end).copy_(piece.rows.slice(0, begin - start, end - start));
      Release(piece);
    }
    start += piece.rows.size(0);
  }
}

void AppendList(std::string_view kind, std::span<const std::string> items, std::string& message) {
  constexpr size_t kShown = 4;
  if (items.empty()) return;
  absl::StrAppend(&message, "\n  ", items.size(), " ", kind, ": ",
                  absl::StrJoin(items.first(std::min(items.size(), kShown)), ", "),
                  items.size() > kShown ? ", ..." : "");
}

}  // namespace

void StoredState::Add(const TensorFile& file) {
  for (const auto& [name, tensor] : file.tensors) pieces_[name].push_back({tensor, file.is_mapped});
  texts_.insert(file.texts.begin(), file.texts.end());
}

void StoredState::Rename(const Renaming& rename) {
  for (const std::string& from : Names()) {
    if (const std::string to = rename(from); !contains(to))
      pieces_[to] = pieces_.extract(from).mapped();
  }
}

void StoredState::Split(const std::string& name, std::span<const Part> parts) {
  int64_t rows = 0;
  for (const Part& part : parts) {
    if (contains(part.name)) return;
    rows += part.rows;
  }
  const std::vector<int64_t> shape = ShapeOf(name).value_or(std::vector<int64_t>());
  if (shape.empty() || shape[0] != rows) return;
  int64_t piece_start = 0;
  for (const Pieces pieces = pieces_.extract(name).mapped(); const Piece& piece : pieces) {
    // `first` is a part's first row, counted from the start of the piece.
    for (int64_t first = -piece_start; const Part& part : parts) {
      const auto clip = [](int64_t row) { return std::max<int64_t>(row, 0); };
      pieces_[part.name].push_back(
          {piece.rows.slice(0, clip(first), clip(first + part.rows)), piece.is_mapped});
      first += part.rows;
    }
    piece_start += piece.rows.size(0);
  }
}

torch::Tensor StoredState::ReadAsFloat(const std::string& name) const {
  torch::Tensor values = torch::empty(WholeShape(pieces_.at(name)));
  Copy(pieces_.at(name), {values, /*rows=*/std::nullopt});
  return values;
}

std::vector<std::string> StoredState::Names() const {
  const auto names = std::views::keys(pieces_);
  return {names.begin(), names.end()};
}

std::optional<std::vector<int64_t>> StoredState::ShapeOf(const std::string& name) const {
  if (!contains(name)) return std::nullopt;
  return WholeShape(pieces_.at(name));
}

StoredState StoredState::UnderPrefix(std::string_view prefix) const {
  StoredState part;
  for (const auto& [name, pieces] : pieces_) {
    if (name.starts_with(prefix)) part.pieces_[name.substr(prefix.size())] = pieces;
  }
  for (const auto& [name, text] : texts_) {
    if (name.starts_with(prefix)) part.texts_[name.substr(prefix.size())] = text;
  }
  return part;
}

absl::Status StoredState::CheckFits(const State& state) const {
  std::vector<std::string> missing;
  std::vector<std::string> extra;
  std::vector<std::string> misshaped;
  for (const auto& [name, entry] : state.tensors()) {
    if (!contains(name)) {
      missing.push_back(name);
    } else if (const auto shape = WholeShape(pieces_.at(name)); shape != WholeShape(entry)) {
      misshaped.push_back(absl::StrFormat("%s is [%s] for [%s]", name, absl::StrJoin(shape, ","),
                                          absl::StrJoin(WholeShape(entry), ",")));
    }
  }
  for (const auto& [name, pieces] : pieces_) {
    if (!state.tensors().contains(name)) extra.push_back(name);
  }
  std::string differences;
  AppendList("missing", missing, differences);
  AppendList("extra", extra, differences);
  AppendList("mis-shaped", misshaped, differences);
  if (!differences.empty()) {
    return BadInput("its tensors do not fit this model; check --preset and the model's keys%s",
                    differences);
  }

  return absl::OkStatus();
}

absl::Status StoredState::Restore(const State& state) const {
  TM_RETURN_IF_ERROR(CheckFits(state));
  for (const auto& [name, entry] : state.tensors()) Copy(pieces_.at(name), entry);
  for (const auto& [name, text] : state.texts()) {
    if (texts_.contains(name)) *text = texts_.at(name);
  }
  return absl::OkStatus();
}

TensorFile StoredState::Joined() const {
  TensorFile file = {.texts = texts_};
  for (const auto& [name, pieces] : pieces_) {
    std::vector<torch::Tensor> rows(pieces.size());
    std::ranges::transform(pieces, rows.begin(), &Piece::rows);
    file.tensors[name] = rows.size() == 1 ? rows[0] : torch::cat(rows);
  }
  return file;
}

absl::Status StoredState::Write(const Path& path) const {
  Safetensors header = {.metadata = texts_};
  for (const auto& [name, pieces] : pieces_) {
    header.tensors[name] = {TypeName(pieces[0].rows.scalar_type()), WholeShape(pieces)};
  }
  return WriteSafetensors(header, path, [&](const std::string& name, File& file) {
    for (const Piece& piece : pieces_.at(name)) {
      TM_RETURN_IF_ERROR(file.Append(ToRaw(piece.rows.contiguous()).bytes));
      Release(piece);
    }
    return absl::OkStatus();
  });
}

}  // namespace trainmark
