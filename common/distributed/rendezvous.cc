#include "common/distributed/rendezvous.h"

#include <algorithm>
#include <csignal>
#include <optional>
#include <set>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "c10/util/Logging.h"
#include "common/base/exceptions.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/base/stop_signals.h"
#include "common/distributed/blame.h"
#include "common/distributed/roll_call.h"
#include "common/distributed/sockets.h"
#include "torch/csrc/distributed/c10d/FileStore.hpp"
#include "torch/csrc/distributed/c10d/HashStore.hpp"
#include "torch/csrc/distributed/c10d/PrefixStore.hpp"
#include "torch/csrc/distributed/c10d/TCPStore.hpp"

namespace trainmark {
namespace {

using Clock = std::chrono::steady_clock;
using Store = c10::intrusive_ptr<c10d::Store>;

// What a rank tells the others of itself.
struct Member {
  std::string host;
  std::string cores;
  std::string store_address;  // Where it found the store.
};

// Where this rank serves or finds the store. Only rank 0's host can know better than the name that
// the ranks were given: Debian maps a host's own name to loopback, and behind a translating gateway
// the host does not have the address that the others use.
std::string StoreAddress(const Placement& placement) {
  if (placement.loopback || placement.launcher_serves) return placement.address;
  const std::vector<std::string> named = AddressesOf(placement.address);
  const std::vector<std::string> own = OutwardAddresses();
  const auto both = std::ranges::find_first_of(named, own);
  if (both != named.end()) return *both;
  const bool on_that_host = placement.shard.rank == 0 || std::ranges::any_of(named, IsLoopback);
  return on_that_host && !named.empty() && !own.empty() ? own[0] : placement.address;
}

class Rendezvous {
 public:
  Rendezvous(const Rank& rank, std::chrono::milliseconds timeout, Journal* journal)
      : rank_(rank),
        shard_(rank.shard()),
        timeout_(timeout),
        deadline_(Clock::now() + timeout),
        journal_(journal) {}

  absl::StatusOr<Meeting> Run() {
    Meeting meeting = {.shard = shard_};
    if (const std::optional<Placement>& placement = rank_.placement()) {
      TM_ASSIGN_OR_RETURN(meeting.store, OpenTcpStore(*placement));
      meeting.launcher = placement->launcher;
      meeting.leader_serves = !placement->launcher_serves;
    } else {
      meeting.store =
          c10::make_intrusive<c10d::FileStore>(rank_.meeting_place() / "store", shard_.world_size);
    }
    meeting.store->setTimeout(timeout_);
    TM_ASSIGN_OR_RETURN(meeting.store, Gather(meeting.store));
    const std::vector<Member> members = ReadMembers(*meeting.store);
    FindNeighbours(members, meeting);
    ChooseAddress(members, meeting);
    return meeting;
  }

  // Those that were missing at the last look.
  const std::vector<int>& absent() const { return absent_; }

 private:
  std::string WhoIsAbsent() const {
    return absl::StrFormat("%s did not arrive within %g s (distributed.timeout_seconds)%s",
                           ListRanks(absent_), timeout_.count() / 1000.0, hint_);
  }

  // Returns false once the deadline has passed.
  absl::StatusOr<bool> Pause() {
    TM_RETURN_IF_ERROR(CheckNotInterrupted());
    if (journal_ != nullptr && Clock::now() > deadline_ - timeout_ + std::chrono::seconds(3)) {
      std::exchange(journal_, nullptr)->Say(absl::StrCat("waiting for ", ListRanks(absent_)));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(std::clamp(shard_.world_size, 10, 500)));
    return Clock::now() < deadline_;
  }

  absl::StatusOr<Store> OpenTcpStore(const Placement& placement) {
    // c10d would print a stack trace for each lost connection, and its server expects SIGPIPE to
    // be ignored, as it is in Python.
    FLAGS_caffe2_log_level = std::max<int>(FLAGS_caffe2_log_level, c10::GLOG_ERROR);
    std::signal(SIGPIPE, SIG_IGN);

    const std::string address = StoreAddress(placement);
    const std::string place = absl::StrCat(address, ":", placement.port);
    c10d::TCPStoreOptions options = {.port = static_cast<uint16_t>(placement.port),
                                     .isServer = shard_.rank == 0 && !placement.launcher_serves,
                                     .waitWorkers = false,
                                     .timeout = timeout_};
    if (options.isServer) {
      const auto socket = Listen(address, placement.port);
      if (!socket.ok()) {
        return absl::UnavailableError(absl::StrCat("cannot listen at ", place, ": ",
                                                   socket.status().message(), "; set MASTER_PORT"));
      }
      options.masterListenFd = *socket;
      if (address != placement.address) {
        hint_ = absl::StrCat("; rank 0 listens at ", place,
                             ", so set MASTER_ADDR if the others reach it at another address");
      }
    }
    absl::StatusOr<Route> route;
    while (!(route = Probe(address, placement.port)).ok()) {
      absent_ = {0};
      TM_ASSIGN_OR_RETURN(const bool time_left, Pause());
      if (time_left) continue;
      return absl::DeadlineExceededError(absl::StrCat(WhoIsAbsent(), ": nothing answers at ", place,
                                                      " (", route.status().message(), ")"));
    }
    route_ = *route;

    return c10::make_intrusive<c10d::PrefixStore>(
        absl::StrCat("trainmark/", placement.job),
        c10::make_intrusive<c10d::TCPStore>(route_.peer, options));
  }

  // Returns the part of the store in which all ranks have gathered. torchrun's store outlives the
  // ranks that it restarts, so rank 0 opens a new part for each attempt. The others join the
  // newest, and stay only once rank 0 says that it is complete.
  absl::StatusOr<Store> Gather(const Store& whole) {
    const bool leader = shard_.rank == 0;
    int64_t attempt = 0;
    Store part;
    while (true) {
      const int64_t newest = whole->add("attempt", leader && attempt == 0);
      if (std::exchange(attempt, newest) != newest) part = Join(whole, attempt);
      absent_ = part ? Absent(part->get_to_str("arrived")) : std::vector{0};
      if (absent_.empty()) {
        if (leader) part->set("complete", "yes");
        if (part->check({"complete"})) return part;
        absent_ = {0};
      }
      TM_ASSIGN_OR_RETURN(const bool time_left, Pause());
      if (!time_left) return absl::DeadlineExceededError(WhoIsAbsent());
    }
  }

  // Null if an earlier process has had this rank's place in that attempt.
  Store Join(const Store& whole, int64_t attempt) const {
    Store part = c10::make_intrusive<c10d::PrefixStore>(absl::StrCat(attempt), whole);
    if (part->add(absl::StrCat("place/", shard_.rank), 1) > 1) return nullptr;
    part->set(absl::StrCat("member/", shard_.rank),
              absl::StrJoin({HostName(), CoreList(), route_.peer}, "\n"));
    // A line for each rank, so that one read shows who is there.
    const std::string line = absl::StrCat(shard_.rank, "\n");
    part->append("arrived", {line.begin(), line.end()});
    return part;
  }

  std::vector<Member> ReadMembers(c10d::Store& store) const {
    std::vector<std::string> keys(shard_.world_size);
    for (int rank = 0; rank < keys.size(); ++rank) keys[rank] = absl::StrCat("member/", rank);
    std::vector<Member> members;
    for (const std::vector<uint8_t>& bytes : store.multiGet(keys)) {
      const std::vector<std::string> fields =
          absl::StrSplit(std::string(bytes.begin(), bytes.end()), '\n');
      members.push_back({fields.at(0), fields.at(1), fields.at(2)});
    }
    return members;
  }

  std::vector<int> Absent(const std::string& arrived) const {
    const std::set<std::string_view> present = absl::StrSplit(arrived, '\n');
    std::vector<int> absent;
    for (int rank = 0; rank < shard_.world_size; ++rank) {
      if (!present.contains(absl::StrCat(rank))) absent.push_back(rank);
    }
    return absent;
  }

  void FindNeighbours(const std::vector<Member>& members, Meeting& meeting) const {
    const Member& own = members[shard_.rank];
    meeting.hosts.clear();
    meeting.local = {.rank = 0, .world_size = 0};
    meeting.ranks_on_cores = 0;
    for (int rank = 0; rank < members.size(); ++rank) {
      meeting.hosts.push_back(members[rank].host);
      if (members[rank].host != own.host) continue;
      meeting.local.rank += rank < shard_.rank;
      meeting.local.world_size += 1;
      meeting.ranks_on_cores += members[rank].cores == own.cores;
    }
    if (rank_.placement()) {
      meeting.local.rank = rank_.placement()->local_rank.value_or(meeting.local.rank);
    }
  }

  // The address by which this rank reached the store. The store's own host may have come by
  // loopback, and then takes the address at which the others found it.
  void ChooseAddress(const std::vector<Member>& members, Meeting& meeting) const {
    const auto remote = std::ranges::find_if_not(members, IsLoopback, &Member::store_address);
    if (remote == members.end() || (rank_.placement()->loopback && !Spans(members))) return;
    meeting.loopback = false;
    meeting.address = IsLoopback(route_.own) ? remote->store_address : route_.own;
  }

  static bool Spans(const std::vector<Member>& members) {
    return std::ranges::count(members, members[0].host, &Member::host) < std::ssize(members);
  }

  const Rank& rank_;
  const Shard shard_;
  const std::chrono::milliseconds timeout_;
  const Clock::time_point deadline_;
  Journal* journal_;  // Until it has been told of the wait.
  Route route_ = {"127.0.0.1", "127.0.0.1"};
  std::vector<int> absent_;
  std::string hint_;  // For when ranks do not arrive.
};

}  // namespace

std::string Meeting::Name(int rank) const {
  return absl::StrCat("rank ", rank, " on ", hosts[rank]);
}

absl::StatusOr<ServedStore> ServeStore(const std::string& address) {
  std::signal(SIGPIPE, SIG_IGN);
  TM_ASSIGN_OR_RETURN(const int socket, Listen(address, /*port=*/0));
  const int port = PortOf(socket);
  const c10d::TCPStoreOptions options = {.port = static_cast<uint16_t>(port),
                                         .isServer = true,
                                         .waitWorkers = false,
                                         .masterListenFd = socket};
  return ServedStore{c10::make_intrusive<c10d::TCPStore>(address, options), port};
}

Store JoinStore(const std::string& address, int port, std::chrono::milliseconds timeout) {
  return c10::make_intrusive<c10d::TCPStore>(
      address, c10d::TCPStoreOptions{.port = static_cast<uint16_t>(port), .timeout = timeout});
}

absl::StatusOr<Meeting> Meet(const Rank& rank, std::chrono::milliseconds timeout,
                             Journal* journal) {
  if (rank.shard().world_size == 1) return Meeting{.store = c10::make_intrusive<c10d::HashStore>()};
  Rendezvous rendezvous(rank, timeout, journal);
  absl::StatusOr<Meeting> meeting = CatchExceptions([&] { return rendezvous.Run(); });
  if (absl::IsDeadlineExceeded(meeting.status()))
    return Blame(meeting.status(), {rendezvous.absent()});
  if (!absl::IsInternal(meeting.status())) return meeting;
  // The store goes away when the rank that serves it gives up.
  const std::vector<int>& absent = rendezvous.absent();
  return absl::UnavailableError(absl::StrCat(
      "lost the ranks' store", absent.empty() ? "" : " while waiting for " + ListRanks(absent),
      ": ", meeting.status().message()));
}

}  // namespace trainmark
