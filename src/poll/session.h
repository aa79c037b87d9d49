#pragma once

#include <future>
#include <memory>
#include <optional>

#include "config/settings.h"
#include "kafka/admin.h"
#include "kafka/login/credentials.h"
#include "poll/faults.h"
#include "poll/pipeline.h"
#include "poll/retire.h"

namespace lagwatch::poll {

// One login to a cluster.
struct Session {
  kafka::Credentials credentials;
  Duration timeout;
  Pipeline pipeline;
  // The surveys block on the slowest broker, so they run beside the poll and may outlast it.
  std::future<kafka::Result<kafka::TopicSurvey>> topic_survey;
  std::future<kafka::Result<kafka::GroupSurvey>> group_survey;
};

// Keeps a session that matches the settings and the files they name. A new login takes over only
// once the cluster has accepted it, so a half-finished rotation causes no gap.
class SessionKeeper {
 public:
  SessionKeeper(Faults& faults, Retirement& retirement)
      : faults_(faults), retirement_(retirement) {}

  // True if Current changed. `working` says whether the present session got answers last time.
  bool Refresh(const config::Cluster& settings, bool working);
  // Null until the settings have first been usable.
  [[nodiscard]] Session* Current() const { return current_.get(); }

 private:
  bool CandidateAccepted();

  Faults& faults_;
  Retirement& retirement_;
  std::unique_ptr<Session> current_;
  std::unique_ptr<Session> candidate_;
  int fruitless_polls_ = 0;
};

}  // namespace lagwatch::poll
