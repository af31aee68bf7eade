// Python's pickle format, protocols 2 to 5, read as data. Nothing is imported or called: where
// Python would call a function, the result is a value that names the function and its arguments.

#ifndef TRAINMARK_COMMON_FORMATS_PICKLE_H_
#define TRAINMARK_COMMON_FORMATS_PICKLE_H_

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace trainmark {

// One Python object. Values may be shared and may form cycles, so code that traverses them must
// bound its work.
struct PickleValue {
  enum class Kind {
    kOpaque,    // None, a float, or an integer beyond 64 bits.
    kInteger,   // An integer or a bool.
    kText,      // A string or bytes.
    kSequence,  // A tuple, list or set.
    kDict,      // `items` alternates keys and values.
    kGlobal,    // A class or function. `text` is "module.name".
    // A call of `target` with `arguments`. `items` holds what is set or appended afterwards.
    kCall,
    kPersistent,  // `target` identifies something outside the pickle.
  };

  // The item at `index`, or an opaque value if there is none.
  const PickleValue& operator[](size_t index) const;
  // For a call, returns the name of the called global. Otherwise returns an empty string.
  std::string_view callee() const;
  // For a dict, an OrderedDict or the like, returns the entries whose keys are strings.
  std::vector<std::pair<std::string_view, const PickleValue*>> Entries() const;

  Kind kind = Kind::kOpaque;
  int64_t integer = 0;
  std::string text = {};
  std::vector<const PickleValue*> items = {};
  const PickleValue* target = nullptr;
  const PickleValue* arguments = nullptr;
  const PickleValue* state = nullptr;  // What an object would be given through __setstate__.
  std::optional<double> real = {};     // Set if the value is a float.
};

class Pickle {
 public:
  // A checkpoint has about ten values for each tensor.
  static constexpr size_t kMaxValues = 5'000'000;

  // Parses one pickle from the front of `bytes`, and advances `bytes` past it.
  static absl::StatusOr<Pickle> Take(std::string_view& bytes);

  Pickle(Pickle&&) noexcept = default;
  Pickle& operator=(Pickle&&) noexcept = default;

  const PickleValue& root() const { return *root_; }
  // All values in the pickle, in file order.
  const std::deque<PickleValue>& values() const { return values_; }

 private:
  Pickle() = default;

  std::deque<PickleValue> values_;
  const PickleValue* root_ = nullptr;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_FORMATS_PICKLE_H_
