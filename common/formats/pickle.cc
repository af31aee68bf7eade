#include "common/formats/pickle.h"

#include <algorithm>
#include <bit>
#include <map>

#include "absl/strings/str_cat.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark {
namespace {

using Kind = PickleValue::Kind;

// The opcodes that protocol 2 and later write, as Python's pickletools documents them.
enum class Op : uint8_t {
  kMark = '(',
  kEmptyTuple = ')',
  kStop = '.',
  kPop = '0',
  kPopMark = '1',
  kBytes4 = 'B',
  kBytes1 = 'C',
  kFloat = 'G',
  kInt4 = 'J',
  kInt1 = 'K',
  kInt2 = 'M',
  kNone = 'N',
  kPersistent = 'Q',
  kReduce = 'R',
  kString4 = 'T',
  kString1 = 'U',
  kUnicode4 = 'X',
  kEmptyList = ']',
  kAppend = 'a',
  kBuild = 'b',
  kGlobal = 'c',
  kAppends = 'e',
  kGet1 = 'h',
  kGet4 = 'j',
  kPut1 = 'q',
  kPut4 = 'r',
  kSetItem = 's',
  kTuple = 't',
  kSetItems = 'u',
  kEmptyDict = '}',
  kProtocol = 0x80,
  kNewObject = 0x81,
  kTuple1 = 0x85,
  kTuple2 = 0x86,
  kTuple3 = 0x87,
  kTrue = 0x88,
  kFalse = 0x89,
  kLong1 = 0x8a,
  kLong4 = 0x8b,
  kUnicode1 = 0x8c,
  kUnicode8 = 0x8d,
  kBytes8 = 0x8e,
  kEmptySet = 0x8f,
  kAddItems = 0x90,
  kFrozenSet = 0x91,
  kNewObjectWithKeywords = 0x92,
  kStackGlobal = 0x93,
  kMemoize = 0x94,
  kFrame = 0x95,
  kByteArray8 = 0x96,
};

// Pickle's stack machine. After an error, its operations yield empty values and Run stops.
class Unpickler {
 public:
  Unpickler(std::string_view& unread, std::deque<PickleValue>& values)
      : unread_(unread), values_(values) {}

  absl::StatusOr<const PickleValue*> Run() {
    while (status_.ok()) {
      const auto op = static_cast<Op>(Unsigned(1));
      if (op == Op::kStop) break;
      if (!PushLiteral(op) && !Combine(op) && !Arrange(op)) {
        Fail(absl::StrFormat("it has the opcode 0x%02x, so it is of none of the protocols 2 to 5",
                             static_cast<int>(op)));
      }
      if (std::max(values_.size(), stack_.size() + marks_.size()) > Pickle::kMaxValues) {
        Fail(absl::StrCat("it has more than ", Pickle::kMaxValues, " values"));
      }
    }
    const PickleValue* root = Pop();
    TM_RETURN_IF_ERROR(status_);
    return root;
  }

 private:
  // PushLiteral, Combine and Arrange each return whether they handled the opcode.
  bool PushLiteral(Op op) {
    switch (op) {
      case Op::kNone:
        return Push({});
      case Op::kFloat:
        return Push({.real = std::bit_cast<double>(__builtin_bswap64(Unsigned(8)))});
      case Op::kTrue:
      case Op::kFalse:
        return PushInteger(op == Op::kTrue);
      case Op::kInt1:
        return PushInteger(Unsigned(1));
      case Op::kInt2:
        return PushInteger(Unsigned(2));
      case Op::kInt4:
        return PushSigned(4);
      case Op::kLong1:
        return PushSigned(Unsigned(1));
      case Op::kLong4:
        return PushSigned(Unsigned(4));
      case Op::kBytes1:
      case Op::kString1:
      case Op::kUnicode1:
        return PushText(Unsigned(1));
      case Op::kBytes4:
      case Op::kString4:
      case Op::kUnicode4:
        return PushText(Unsigned(4));
      case Op::kBytes8:
      case Op::kByteArray8:
      case Op::kUnicode8:
        return PushText(Unsigned(8));
      case Op::kEmptyTuple:
      case Op::kEmptyList:
      case Op::kEmptySet:
        return PushSequence(0);
      case Op::kEmptyDict:
        return Push({.kind = Kind::kDict});
      case Op::kGlobal: {
        const std::string_view module = Line();
        return PushGlobal(module, Line());
      }
      default:
        return false;
    }
  }

  bool Combine(Op op) {
    switch (op) {
      case Op::kTuple1:
        return PushSequence(1);
      case Op::kTuple2:
        return PushSequence(2);
      case Op::kTuple3:
        return PushSequence(3);
      case Op::kTuple:
      case Op::kFrozenSet:
        return PushSequence(SinceMark());
      case Op::kAppend:
        return Extend(1);
      case Op::kSetItem:
        return Extend(2);
      case Op::kAppends:
      case Op::kSetItems:
      case Op::kAddItems:
        return Extend(SinceMark());
      case Op::kPersistent:
        return Push({.kind = Kind::kPersistent, .target = Pop()});
      case Op::kStackGlobal: {
        const PickleValue* name = Pop();
        return PushGlobal(Pop()->text, name->text);
      }
      case Op::kNewObjectWithKeywords:
        Pop();
        [[fallthrough]];
      case Op::kReduce:
      case Op::kNewObject: {
        const PickleValue* arguments = Pop();
        return Push({.kind = Kind::kCall, .target = Pop(), .arguments = arguments});
      }
      default:
        return false;
    }
  }

  bool Arrange(Op op) {
    switch (op) {
      case Op::kProtocol:
        Bytes(1);
        break;
      case Op::kFrame:
        Bytes(8);
        break;
      case Op::kMark:
        marks_.push_back(stack_.size());
        break;
      case Op::kBuild: {
        const PickleValue* state = Pop();
        Top()->state = state;
        break;
      }
      case Op::kPop:
        Pop();
        break;
      case Op::kPopMark:
        PopMany(SinceMark());
        break;
      case Op::kPut1:
        MemoPut(Unsigned(1));
        break;
      case Op::kPut4:
        MemoPut(Unsigned(4));
        break;
      case Op::kMemoize:
        MemoPut(memo_.size());
        break;
      case Op::kGet1:
        MemoGet(Unsigned(1));
        break;
      case Op::kGet4:
        MemoGet(Unsigned(4));
        break;
      default:
        return false;
    }
    return true;
  }

  void Fail(std::string_view cause) { status_.Update(BadInput("damaged pickle: %s", cause)); }

  std::string_view Bytes(uint64_t count) {
    if (count > unread_.size()) Fail("it ends early");
    const std::string_view bytes = unread_.substr(0, status_.ok() ? count : 0);
    unread_.remove_prefix(bytes.size());
    return bytes;
  }

  std::string_view Line() {
    const std::string_view line = Bytes(unread_.find('\n'));
    Bytes(1);
    return line;
  }

  // Reads a little-endian integer of `count` bytes, and keeps at most the low 8 bytes.
  uint64_t Unsigned(uint64_t count) {
    uint64_t number = 0;
    Bytes(count).copy(reinterpret_cast<char*>(&number), sizeof number);
    return number;
  }

  bool Push(PickleValue value) {
    stack_.push_back(&values_.emplace_back(std::move(value)));
    return true;
  }

  bool PushInteger(int64_t number) { return Push({.kind = Kind::kInteger, .integer = number}); }

  bool PushSigned(uint64_t count) {
    const uint64_t bits = Unsigned(count);
    if (count > sizeof bits) return Push({});
    const int unused = count == 0 ? 0 : 8 * (sizeof bits - count);
    return PushInteger(static_cast<int64_t>(bits << unused) >> unused);
  }

  bool PushText(uint64_t count) {
    return Push({.kind = Kind::kText, .text = std::string(Bytes(count))});
  }

  bool PushGlobal(std::string_view module, std::string_view name) {
    // Without a limit, one long string could be copied millions of times.
    constexpr size_t kMaxNameLength = 200;
    return Push({.kind = Kind::kGlobal,
                 .text = absl::StrCat(module.substr(0, kMaxNameLength), ".",
                                      name.substr(0, kMaxNameLength))});
  }

  bool PushSequence(size_t count) {
    return Push({.kind = Kind::kSequence, .items = PopMany(count)});
  }

  bool Extend(size_t count) {
    const std::vector<const PickleValue*> more = PopMany(count);
    std::vector<const PickleValue*>& items = Top()->items;
    items.insert(items.end(), more.begin(), more.end());
    return true;
  }

  PickleValue* Top() {
    if (stack_.empty()) {
      Fail("it uses a value that it has not made");
      Push({});
    }
    return stack_.back();
  }

  PickleValue* Pop() {
    PickleValue* top = Top();
    stack_.pop_back();
    return top;
  }

  std::vector<const PickleValue*> PopMany(size_t count) {
    std::vector<const PickleValue*> items(count);
    while (count > 0) items[--count] = Pop();
    return items;
  }

  size_t SinceMark() {
    if (marks_.empty() || marks_.back() > stack_.size()) {
      Fail("it lacks a mark");
      return 0;
    }
    const size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return count;
  }

  void MemoPut(uint64_t slot) {
    if (slot >= Pickle::kMaxValues) Fail("its memo is too large");
    memo_[slot] = Top();
  }

  void MemoGet(uint64_t slot) {
    if (!memo_.contains(slot)) return Fail("it refers to a value that it has not made");
    stack_.push_back(memo_[slot]);
  }

  std::string_view& unread_;
  std::deque<PickleValue>& values_;
  std::vector<PickleValue*> stack_;
  std::vector<size_t> marks_;
  std::map<uint64_t, PickleValue*> memo_;
  absl::Status status_;
};

}  // namespace

const PickleValue& PickleValue::operator[](size_t index) const {
  static const PickleValue none;
  return index < items.size() ? *items[index] : none;
}

std::string_view PickleValue::callee() const {
  return kind == Kind::kCall && target->kind == Kind::kGlobal ? target->text : std::string_view();
}

std::vector<std::pair<std::string_view, const PickleValue*>> PickleValue::Entries() const {
  std::vector<std::pair<std::string_view, const PickleValue*>> entries;
  const auto add = [&](const PickleValue& key, const PickleValue& value) {
    if (key.kind == Kind::kText) entries.emplace_back(key.text, &value);
  };
  // Python 2 passes the pairs to the constructor.
  if (callee() == "collections.OrderedDict") {
    for (const PickleValue* pair : (*arguments)[0].items) add((*pair)[0], (*pair)[1]);
  }
  if (kind == Kind::kDict || kind == Kind::kCall) {
    for (size_t i = 0; i + 1 < items.size(); i += 2) add(*items[i], *items[i + 1]);
  }
  return entries;
}

absl::StatusOr<Pickle> Pickle::Take(std::string_view& bytes) {
  Pickle pickle;
  TM_ASSIGN_OR_RETURN(pickle.root_, Unpickler(bytes, pickle.values_).Run());
  return pickle;
}

}  // namespace trainmark
