#include "common/distributed/launch/rendezvous.h"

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
#include "common/distributed/launch/sockets.h"
#include "common/distributed/watchdog/blame.h"
#include "common/distributed/watchdog/roll_call.h"
#include "torch/csrc/distributed/c10d/FileStore.hpp"
#include "torch/csrc/distributed/c10d/HashStore.hpp"
#include "torch/csrc/distributed/c10d/PrefixStore.hpp"
#include "torch/csrc/distributed/c10d/TCPStore.hpp"

namespace trainmark {
namespace {

using Clock = std::chrono::steady_clock;
using Store = c10::intrusive_ptr<c10d::Store>;

// What each rank publishes about itself in the store.
struct Member {
  std::string host;
  std::string cores;
  std::string store_address;  // The address at which the rank reached the store.
};

// Returns the address at which this rank serves or looks for the store. That is normally the
// address that the ranks were given. On rank 0's host it may have to be corrected: Debian maps a
// host's own name to loopback, and behind NAT the host does not own the address that the other
// ranks use.
std::string StoreAddress(const Placement& placement) {
  if (placement.loopback || placement.launcher_serves) return placement.address;
  const std::vector<std::string> named = AddressesOf(placement.address);
  const std::vector<std::string> own = OutwardAddresses();
  const auto both = std::ranges::find_first_of(named, own);
  if (both != named.end()) return *both;
  const bool on_that_host = placement.shard.rank == 0 || std::ranges::any_of(named, IsLoopback);
  return on_that_host && !named.empty() && !own.empty() ? own[0] : placement.address;
}

class Joiner {
 public:
  Joiner(const Rank& rank, std::chrono::milliseconds timeout, Journal* journal)
      : rank_(rank),
        shard_(rank.shard()),
        timeout_(timeout),
        deadline_(Clock::now() + timeout),
        journal_(journal) {}

  absl::StatusOr<Rendezvous> Run() {
    Rendezvous rendezvous = {.shard = shard_};
    if (const std::optional<Placement>& placement = rank_.placement()) {
      TM_ASSIGN_OR_RETURN(rendezvous.store, OpenTcpStore(*placement));
      rendezvous.launcher = placement->launcher;
      rendezvous.leader_serves = !placement->launcher_serves;
    } else {
      rendezvous.store = c10::make_intrusive<c10d::FileStore>(rank_.rendezvous_folder() / "store",
                                                              shard_.world_size);
    }
    rendezvous.store->setTimeout(timeout_);
    TM_ASSIGN_OR_RETURN(rendezvous.store, WaitForAllRanks(rendezvous.store));
    const std::vector<Member> members = ReadMembers(*rendezvous.store);
    FindLocalRanks(members, rendezvous);
    ChooseAddress(members, rendezvous);
    return rendezvous;
  }

  // The ranks that were missing at the last poll.
  const std::vector<int>& absent() const { return absent_; }

 private:
  std::string DescribeAbsent() const {
    return absl::StrFormat("%s did not arrive within %g s (distributed.timeout_seconds)%s",
                           ListRanks(absent_), timeout_.count() / 1000.0, hint_);
  }

  // Sleeps until the next poll. Returns false once the deadline has passed.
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
    while (!(route = ProbeRoute(address, placement.port)).ok()) {
      absent_ = {0};
      TM_ASSIGN_OR_RETURN(const bool time_left, Pause());
      if (time_left) continue;
      return absl::DeadlineExceededError(absl::StrCat(DescribeAbsent(), ": nothing answers at ",
                                                      place, " (", route.status().message(), ")"));
    }
    route_ = *route;

    return c10::make_intrusive<c10d::PrefixStore>(
        absl::StrCat("trainmark/", placement.job),
        c10::make_intrusive<c10d::TCPStore>(route_.peer, options));
  }

  // Waits for all ranks, and returns the prefixed part of the store in which they met. torchrun's
  // store outlives the ranks that it restarts, so rank 0 opens a new prefix for each attempt. The
  // other ranks join the newest attempt, and settle on it only once rank 0 marks it complete.
  absl::StatusOr<Store> WaitForAllRanks(const Store& whole) {
    const bool leader = shard_.rank == 0;
    int64_t attempt = 0;
    Store part;
    while (true) {
      const int64_t newest = whole->add("attempt", leader && attempt == 0);
      if (std::exchange(attempt, newest) != newest) part = JoinAttempt(whole, attempt);
      absent_ = part ? Absent(part->get_to_str("arrived")) : std::vector{0};
      if (absent_.empty()) {
        if (leader) part->set("complete", "yes");
        if (part->check({"complete"})) return part;
        absent_ = {0};
      }
      TM_ASSIGN_OR_RETURN(const bool time_left, Pause());
      if (!time_left) return absl::DeadlineExceededError(DescribeAbsent());
    }
  }

  // Registers this rank in `attempt`. Returns null if an earlier process with the same rank has
  // already joined that attempt.
  Store JoinAttempt(const Store& whole, int64_t attempt) const {
    Store part = c10::make_intrusive<c10d::PrefixStore>(absl::StrCat(attempt), whole);
    if (part->add(absl::StrCat("place/", shard_.rank), 1) > 1) return nullptr;
    part->set(absl::StrCat("member/", shard_.rank),
              absl::StrJoin({HostName(), CpuAffinityList(), route_.peer}, "\n"));
    // Each rank appends a line to one key, so that a single read shows which ranks have arrived.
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

  void FindLocalRanks(const std::vector<Member>& members, Rendezvous& rendezvous) const {
    const Member& own = members[shard_.rank];
    rendezvous.hosts.clear();
    rendezvous.local = {.rank = 0, .world_size = 0};
    rendezvous.ranks_on_cores = 0;
    for (int rank = 0; rank < members.size(); ++rank) {
      rendezvous.hosts.push_back(members[rank].host);
      if (members[rank].host != own.host) continue;
      rendezvous.local.rank += rank < shard_.rank;
      rendezvous.local.world_size += 1;
      rendezvous.ranks_on_cores += members[rank].cores == own.cores;
    }
    if (rank_.placement()) {
      rendezvous.local.rank = rank_.placement()->local_rank.value_or(rendezvous.local.rank);
    }
  }

  // A rank advertises the local address of its connection to the store. A rank on the store's own
  // host may have connected over loopback; it advertises the address at which remote ranks reached
  // the store.
  void ChooseAddress(const std::vector<Member>& members, Rendezvous& rendezvous) const {
    const auto remote = std::ranges::find_if_not(members, IsLoopback, &Member::store_address);
    if (remote == members.end() || (rank_.placement()->loopback && !SpansHosts(members))) return;
    rendezvous.loopback = false;
    rendezvous.address = IsLoopback(route_.own) ? remote->store_address : route_.own;
  }

  static bool SpansHosts(const std::vector<Member>& members) {
    return std::ranges::count(members, members[0].host, &Member::host) < std::ssize(members);
  }

  const Rank& rank_;
  const Shard shard_;
  const std::chrono::milliseconds timeout_;
  const Clock::time_point deadline_;
  Journal* journal_;  // Set to null once the wait has been reported.
  Route route_ = {"127.0.0.1", "127.0.0.1"};
  std::vector<int> absent_;
  std::string hint_;  // Added to the error if ranks do not arrive.
};

}  // namespace

std::string Rendezvous::Name(int rank) const {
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

absl::StatusOr<Rendezvous> JoinRendezvous(const Rank& rank, std::chrono::milliseconds timeout,
                                          Journal* journal) {
  if (rank.shard().world_size == 1)
    return Rendezvous{.store = c10::make_intrusive<c10d::HashStore>()};
  Joiner joiner(rank, timeout, journal);
  absl::StatusOr<Rendezvous> rendezvous = CatchExceptions([&] { return joiner.Run(); });
  if (absl::IsDeadlineExceeded(rendezvous.status()))
    return WithCulprits(rendezvous.status(), {joiner.absent()});
  if (!absl::IsInternal(rendezvous.status())) return rendezvous;
  // The store disappears when the rank that serves it times out.
  const std::vector<int>& absent = joiner.absent();
  return absl::UnavailableError(absl::StrCat(
      "lost the ranks' store", absent.empty() ? "" : " while waiting for " + ListRanks(absent),
      ": ", rendezvous.status().message()));
}

}  // namespace trainmark
