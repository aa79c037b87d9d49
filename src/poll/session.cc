#include "poll/session.h"

#include "log/log.h"
#include "poll/round.h"

namespace lagwatch::poll {
namespace {

constexpr std::size_t kWindow = 64;
// A handle that has lost all its brokers does not always find them again. A new one does.
constexpr int kMostFruitlessPolls = 10;

bool Matches(const Session* session, const kafka::Credentials& credentials,
             const config::Poll& poll) {
  return session != nullptr && session->credentials == credentials &&
         session->timeout == poll.timeout;
}

}  // namespace

bool SessionKeeper::Refresh(const config::Cluster& settings, bool working) {
  const auto complain = [&](const std::string& cause) {
    log::Error(current_ ? "cannot use the new connection settings, so the old ones stay"
                        : "cannot connect",
               {{"cluster", settings.name}, {"cause", cause}});
    return false;
  };
  const auto credentials = kafka::Credentials::Read(settings.connection);
  if (!credentials) return complain(credentials.error());
  fruitless_polls_ = working ? 0 : fruitless_polls_ + 1;
  const bool unchanged = Matches(current_.get(), *credentials, settings.poll);
  if (unchanged && fruitless_polls_ <= kMostFruitlessPolls) {
    retirement_.Retire(std::move(candidate_));
    return false;
  }
  if (!Matches(candidate_.get(), *credentials, settings.poll)) {
    retirement_.Retire(std::move(candidate_));
    auto admin = kafka::Admin::Open(settings.name, *credentials, RequestTimeout(settings.poll));
    if (!admin) return complain(admin.error());
    candidate_ = std::make_unique<Session>(
        *credentials, settings.poll.timeout,
        Pipeline(std::move(*admin), faults_, {settings.poll.timeout, kWindow}));
  }
  const bool same_cluster = current_ && current_->credentials.Servers() == credentials->Servers();
  if (same_cluster && working && !CandidateAccepted()) return false;
  fruitless_polls_ = 0;
  if (current_ && !unchanged)
    log::Info("connected with the new settings", {{"cluster", settings.name}});
  retirement_.Retire(std::exchange(current_, std::move(candidate_)));
  return true;
}

bool SessionKeeper::CandidateAccepted() {
  const kafka::Admin& admin = candidate_->pipeline.Admin();
  auto& trial = candidate_->topic_survey;
  if (trial.valid()) {
    if (trial.wait_for(Duration(0)) != std::future_status::ready) return false;
    if (trial.get()) return true;
    log::Warn("the cluster does not accept the new connection settings, so the old ones stay",
              {{"cluster", faults_.Cluster()}, {"cause", admin.Complaint()}});
  }
  trial = std::async(std::launch::async, &kafka::Admin::SurveyTopics, &admin, candidate_->timeout);
  return false;
}

}  // namespace lagwatch::poll
