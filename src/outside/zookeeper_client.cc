#include "outside/zookeeper_client.h"

#if LAGWATCH_HAVE_ZOOKEEPER

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <zookeeper.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

namespace lagwatch::outside {
namespace {

using enum Problem::Kind;

// A server that has 1,000 requests waiting slows all its clients down, brokers among them.
constexpr std::size_t kWindow = 200;

struct Answer {
  int code = ZOK;
  std::optional<std::string> data;  // Absent when it is too large.
  std::vector<std::string> children;
};

// One session. Answers come in the order of the requests.
class Session {
 public:
  // The client tries the next server after two thirds of `timeout`.
  Session(const std::string& hosts, Duration timeout)
      : handle_(zookeeper_init2(
            hosts.c_str(),
            [](zhandle_t*, int, int state, const char*, void* self) { Self(self).Enter(state); },
            static_cast<int>(timeout.count()), nullptr, this, ZOO_NO_LOG_CLIENTENV,
            [](const char* /*log_line*/) {})) {
    // Otherwise it looks every server's name up again for each packet.
    if (handle_) zoo_set_servers_resolution_delay(handle_.get(), -1);
  }

  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  // The client leaks each request that is unanswered when it is closed. It fails them all by itself
  // within the session's timeout.
  ~Session() {
    if (unanswered_ == 0) return;
    const Instant deadline = SteadyNow() + Duration(zoo_recv_timeout(handle_.get()));
    while (unanswered_ > 0 && Next(deadline)) {
    }
  }

  [[nodiscard]] bool Resolved() const { return handle_ != nullptr; }

  // Requests that are sent any earlier fail with the first server that is down.
  bool AwaitConnection(Instant deadline) {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, deadline, [&] { return connected_ || expired_; });
    return connected_;
  }

  // Each gives ZOK if an answer will follow.
  int Sync() {
    return Count(zoo_async(
        handle_.get(), "/",
        [](int code, const char*, const void* self) { Self(self).Deliver({code}); }, this));
  }
  int Send(Step step, const std::string& path) {
    const char* name = path.empty() ? "/" : path.c_str();
    return Count(step == Step::kList ? zoo_aget_children(handle_.get(), name, 0, Listed, this)
                                     : zoo_aget(handle_.get(), name, 0, Read, this));
  }

  std::optional<Answer> Next(Instant deadline) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait_until(lock, deadline, [&] { return !answers_.empty(); }))
      return std::nullopt;
    Answer answer = std::move(answers_.front());
    answers_.pop_front();
    --unanswered_;
    return answer;
  }

 private:
  static Session& Self(const void* self) { return *static_cast<Session*>(const_cast<void*>(self)); }

  static void Listed(int code, const String_vector* names, const void* self) {
    Answer answer{code};
    if (code == ZOK) answer.children.assign(names->data, names->data + names->count);
    Self(self).Deliver(std::move(answer));
  }

  static void Read(int code, const char* data, int size, const Stat* /*stat*/, const void* self) {
    Answer answer{code};
    if (code == ZOK && std::cmp_less_equal(size, kMaxNodeBytes))
      answer.data = size > 0 ? std::string(data, size) : "";
    Self(self).Deliver(std::move(answer));
  }

  int Count(int code) {
    if (code == ZOK) ++unanswered_;
    return code;
  }

  void Enter(int state) {
    const std::scoped_lock lock(mutex_);
    connected_ = state == ZOO_CONNECTED_STATE;
    expired_ = state == ZOO_EXPIRED_SESSION_STATE;
    changed_.notify_one();
  }

  void Deliver(Answer answer) {
    const std::scoped_lock lock(mutex_);
    answers_.push_back(std::move(answer));
    changed_.notify_one();
  }

  std::size_t unanswered_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Answer> answers_;
  bool connected_ = false;
  bool expired_ = false;
  // Last, because it calls back until it is closed.
  std::unique_ptr<zhandle_t, decltype([](zhandle_t* handle) { zookeeper_close(handle); })> handle_;
};

// One pass over a tree, with a window of requests in flight. If it fails, the session cannot be
// used again.
class Walk {
 public:
  Walk(Session& session, const Chooser& choose, Duration timeout)
      : session_(session), choose_(choose), timeout_(timeout) {}

  Result<Node> From(const std::string& root) {
    const Instant deadline = SteadyNow() + timeout_;
    // Without the sync, a server that trails its leader could show a commit moving backwards.
    if (!session_.AwaitConnection(deadline) || session_.Sync() != ZOK ||
        session_.Next(deadline).value_or(Answer{ZOPERATIONTIMEOUT}).code != ZOK) {
      return NoAnswer();
    }
    root_.path = root;
    visits_.push_back({&root_, Step::kList});
    for (std::size_t sent = 0; !visits_.empty(); visits_.pop_front(), --sent) {
      for (; sent < std::min(kWindow, visits_.size()); ++sent) {
        visits_[sent].code = session_.Send(visits_[sent].step, visits_[sent].node->path);
      }
      const Visit visit = visits_.front();
      auto answer = visit.code == ZOK ? session_.Next(deadline) : Answer{visit.code};
      if (!answer || SteadyNow() > deadline || !Take(visit, *answer)) return NoAnswer();
      if (listed_ > kMaxNodes) {
        return Fail(kUnreadable, absl::StrCat("it has more than ", kMaxNodes,
                                              " nodes; watch fewer groups with --group.filter"));
      }
    }
    return std::move(root_);
  }

 private:
  struct Visit {
    Node* node = nullptr;
    Step step = Step::kList;
    int code = ZOK;  // Of sending it.
  };

  [[nodiscard]] std::unexpected<Problem> NoAnswer() const {
    return std::unexpected(Problem::NoAnswer(timeout_));
  }

  // False if the fault is the session's, not the node's.
  bool Take(const Visit& visit, Answer& answer) {
    Node& node = *visit.node;
    switch (answer.code) {
      case ZOK:
        break;
      case ZNONODE:  // Any other has been deleted since it was listed.
        if (&node == &root_) node.refusal = "does not exist; check the path and the chroot";
        return true;
      case ZNOAUTH:
        node.refusal = "may not be read; lagwatch does not log in, so it needs world:anyone:r";
        return true;
      case ZBADARGUMENTS:
        node.refusal = "is not a path that the client can ask for";
        return true;
      default:
        return false;
    }
    if (visit.step == Step::kList) {
      Descend(node, answer.children);
    } else if (answer.data) {
      node.data = std::move(answer.data);
    } else {
      node.refusal = absl::StrCat("is larger than ", kMaxNodeBytes, " bytes");
    }
    return true;
  }

  void Descend(Node& node, std::vector<std::string>& names) {
    listed_ += names.size();
    std::ranges::sort(names);
    std::vector<std::string_view> relative_path = absl::StrSplit(
        std::string_view(node.path).substr(root_.path.size()), '/', absl::SkipEmpty());
    relative_path.emplace_back();
    node.children.reserve(names.size());  // The visits point into it.
    for (const std::string& name : names) {
      relative_path.back() = name;
      const Step step = choose_(relative_path);
      if (step == Step::kSkip) continue;
      visits_.push_back({&node.children.emplace_back(absl::StrCat(node.path, "/", name)), step});
    }
  }

  Session& session_;
  const Chooser& choose_;
  Duration timeout_;
  Node root_;
  std::deque<Visit> visits_;
  std::size_t listed_ = 0;
};

class Client {
 public:
  explicit Client(std::string hosts) : hosts_(std::move(hosts)) {}

  Result<Node> operator()(const std::string& root, const Chooser& choose, Duration timeout) {
    const Instant deadline = SteadyNow() + timeout;
    // A session that was lost since the last walk says nothing about the ensemble now.
    if (session_ && session_->AwaitConnection(Instant{})) {
      if (auto tree = Walk(*session_, choose, timeout).From(root)) return Rooted(*std::move(tree));
    }
    session_.reset();
    if (SteadyNow() >= deadline) return std::unexpected(Problem::NoAnswer(timeout));
    auto session = std::make_shared<Session>(hosts_, timeout);
    if (!session->Resolved()) return Fail(kUnreadable, "no server's name resolves from here");
    return Walk(*session, choose, timeout).From(root).and_then([&](Node tree) {
      session_ = std::move(session);
      return Rooted(std::move(tree));
    });
  }

 private:
  static Result<Node> Rooted(Node tree) {
    if (tree.refusal) return Fail(kUnreadable, absl::StrCat(tree.path, " ", *tree.refusal));
    return tree;
  }

  std::string hosts_;
  std::shared_ptr<Session> session_;
};

}  // namespace

bool HaveZooKeeper() { return true; }

Walker ZooKeeperWalker(const std::vector<std::string>& servers) {
  // The client takes an IPv6 address without its brackets.
  return Client(absl::StrReplaceAll(absl::StrJoin(servers, ","), {{"[", ""}, {"]", ""}}));
}

}  // namespace lagwatch::outside

#else

namespace lagwatch::outside {

bool HaveZooKeeper() { return false; }

// Never called: CheckSupported refuses the settings that would need it.
Walker ZooKeeperWalker(const std::vector<std::string>& /*servers*/) { return nullptr; }

}  // namespace lagwatch::outside

#endif
