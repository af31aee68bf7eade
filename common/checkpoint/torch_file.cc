#include "common/checkpoint/torch_file.h"

#include <map>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "caffe2/serialize/inline_container.h"
#include "common/base/exceptions.h"
#include "common/base/mapped_file.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/pickle.h"
#include "common/formats/state_dict.h"
#include "torch/types.h"

namespace trainmark {
namespace {

constexpr std::string_view kZipMagic = "PK\x03\x04";

struct LoadedModel {
  TensorFile file;
  std::string place;  // The keys that lead to the state dict within the file.
};

absl::StatusOr<torch::Dtype> ElementType(const StorageRecord& storage) {
  static const std::map<std::string, torch::Dtype> types = {
      {"Double", torch::kDouble},
      {"Float", torch::kFloat},
      {"Half", torch::kHalf},
      {"BFloat16", torch::kBFloat16},
      {"Long", torch::kLong},
      {"Int", torch::kInt},
      {"Short", torch::kShort},
      {"Char", torch::kChar},
      {"Byte", torch::kByte},
      {"Bool", torch::kBool},
      {"ComplexFloat", torch::kComplexFloat},
      {"ComplexDouble", torch::kComplexDouble}};
  for (const auto& [name, type] : types) {
    if (storage.type.ends_with(absl::StrCat(".", name, "Storage"))) return type;
  }
  return BadInput("it has a tensor of the unsupported type %s", storage.type);
}

// Builds the model's tensors as views of their storages. `read` returns a storage as a tensor of
// bytes. LibTorch rejects a view that reaches past the end of its storage.
absl::StatusOr<LoadedModel> Assemble(const Pickle& pickle, std::string_view entry,
                                     absl::FunctionRef<torch::Tensor(std::string_view key)> read) {
  TM_ASSIGN_OR_RETURN(const StateDict dict, FindStateDict(pickle, entry));
  LoadedModel found = {.place = dict.place};
  std::map<std::string_view, torch::Tensor> storages;
  for (const auto& [name, record] : dict.tensors) {
    TM_ASSIGN_OR_RETURN(const torch::Dtype type, ElementType(record.storage));
    if (c10::isComplexType(type)) return BadInput("tensor %s is complex", name);
    torch::Tensor& bytes = storages[record.storage.key];
    if (!bytes.defined()) bytes = read(record.storage.key);
    found.file.tensors[name] =
        bytes.view(type).as_strided(record.shape, record.strides, record.offset);
  }
  return found;
}

absl::StatusOr<LoadedModel> ReadArchive(const Path& path, std::string_view entry) {
  caffe2::serialize::PyTorchStreamReader archive(path.string());
  if (archive.hasRecord("constants.pkl")) {
    return BadInput("it is a TorchScript program; save model.state_dict()");
  }
  const auto read = [&](const std::string& name) {
    const torch::Tensor bytes = torch::empty(archive.getRecordSize(name), torch::kByte);
    if (bytes.numel() > 0) archive.getRecord(name, bytes.data_ptr(), bytes.numel());
    return bytes;
  };
  const auto text = [](const torch::Tensor& bytes) {
    return std::string_view(static_cast<const char*>(bytes.const_data_ptr()), bytes.numel());
  };
  if (archive.hasRecord("byteorder") && text(read("byteorder")) != "little") {
    return BadInput("it was saved on a big-endian machine");
  }
  const torch::Tensor description = read("data.pkl");
  std::string_view unread = text(description);
  TM_ASSIGN_OR_RETURN(const Pickle pickle, Pickle::Take(unread));
  return Assemble(pickle, entry,
                  [&](std::string_view key) { return read(absl::StrCat("data/", key)); });
}

// Reads the legacy format. It has three pickles of preamble, a pickle of the object, a pickle of
// the storage keys, and then each storage as an element count followed by the bytes.
absl::StatusOr<LoadedModel> ReadStream(std::string_view unread, std::string_view entry) {
  for (int i = 0; i < 3; ++i) {
    TM_RETURN_IF_ERROR(Pickle::Take(unread).status());
    if (unread.empty()) return BadInput("it is a pickle, but not one that torch.save wrote");
  }
  TM_ASSIGN_OR_RETURN(const Pickle pickle, Pickle::Take(unread));
  TM_ASSIGN_OR_RETURN(const Pickle keys, Pickle::Take(unread));
  std::map<std::string_view, StorageRecord> records;
  for (const PickleValue& value : pickle.values()) {
    if (value.kind != PickleValue::Kind::kPersistent) continue;
    const StorageRecord record = DescribeStorage(value);
    records[record.key] = record;
  }

  std::map<std::string_view, std::string_view> storages;
  for (const PickleValue* key : keys.root().items) {
    TM_ASSIGN_OR_RETURN(const torch::Dtype type, ElementType(records[key->text]));
    uint64_t count = 0;
    const size_t header = unread.copy(reinterpret_cast<char*>(&count), sizeof count);
    unread.remove_prefix(header);
    if (header < sizeof count || count > unread.size() / c10::elementSize(type)) {
      return BadInput("the file ends early");
    }
    storages[key->text] = unread.substr(0, count * c10::elementSize(type));
    unread.remove_prefix(storages[key->text].size());
  }
  return Assemble(pickle, entry, [&](std::string_view key) {
    const torch::Tensor bytes = torch::empty(storages[key].size(), torch::kByte);
    storages[key].copy(static_cast<char*>(bytes.data_ptr()), bytes.numel());
    return bytes;
  });
}

}  // namespace

bool IsTorchFile(const Path& path) {
  const absl::StatusOr<MappedFile> file = MappedFile::Open(path);
  const std::string_view bytes = file.ok() ? file->contents() : "";
  // A safetensors file starts with an 8-byte length, which may look like any magic number, and then
  // has a brace.
  return bytes.size() > 8 && bytes[8] != '{' &&
         (bytes.starts_with(kZipMagic) || bytes.starts_with('\x80'));
}

absl::StatusOr<TensorFile> ReadTorchFile(const Path& path, Journal& journal,
                                         std::string_view entry) {
  TM_ASSIGN_OR_RETURN(const MappedFile file, MappedFile::Open(path));
  absl::StatusOr<LoadedModel> found = CatchExceptions([&] {
    return file.contents().starts_with(kZipMagic) ? ReadArchive(path, entry)
                                                  : ReadStream(file.contents(), entry);
  });
  if (absl::IsInternal(found.status())) {
    return BadInput("%s is cut short, damaged, or not from torch.save (%s)", path.string(),
                    found.status().message().substr(0, found.status().message().find(". ")));
  }
  TM_RETURN_IF_ERROR(At(path.string(), found.status()));
  if (!found->place.empty()) {
    journal.Say(absl::StrCat("the weights are the entry '", found->place, "' of ", path.string()));
  }
  return std::move(found->file);
}

}  // namespace trainmark
