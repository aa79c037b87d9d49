#include "poll/poller.h"

#include <algorithm>

#include "log/log.h"
#include "poll/group_reader.h"

namespace lagwatch::poll {
namespace {

template <typename T>
std::optional<T> Await(std::future<T>& call, Instant deadline) {
  if (!call.valid() || call.wait_until(deadline) != std::future_status::ready) return std::nullopt;
  return call.get();
}

void StartTopicSurvey(Session& session) {
  std::ignore = Await(session.topic_survey, Instant{});  // Too old by now.
  if (session.topic_survey.valid()) return;
  session.topic_survey = std::async(std::launch::async, &kafka::Admin::SurveyTopics,
                                    &session.pipeline.Admin(), session.timeout);
}

// Notes every topic that `group` reads. True if some has not yet had its start offsets read.
bool Reference(const Round& round, TopicDirectory& topics, const KnownGroup& group) {
  return topics.Reference(round, group.commits.get(), group.membership.get());
}

}  // namespace

Sample Poller::Take(const config::Cluster& settings) {
  const Instant began = SteadyNow();
  faults_.BeginPoll();
  if (sessions_.Refresh(settings, answered_)) {
    log_.Reconnect();
    prober_.Close();
  }
  prober_.BeginPoll();

  Sample sample{.exports_brokers = settings.scope.shard == 0};
  if (Session* session = sessions_.Current()) {
    const Round round{settings, session->pipeline, faults_,
                      began + (settings.poll.interval * 3 / 4)};
    round.pipeline.Ping();
    const auto answers_before = round.pipeline.Answers();
    topics_.BeginPoll(round);

    GroupListings listings = Survey(round, *session);
    DescribeTopics(round);
    groups_.Update(round, topics_, std::move(listings));
    // Starts, then commits, then ends: in any other order a busy partition would show records as
    // lost that were read, or a commit past the end.
    topics_.ReadStarts(round);
    outside_.Read(round, topics_, [&] { ReadNewStarts(round); });
    round.Drain();  // The log's end stands in for quiet groups' commits, so it follows the starts.
    log_.ReadBounds(round, topics_, groups_.Groups());
    round.Drain();
    log_.CatchUp(round, groups_.Groups());
    ReadGroups(round);
    topics_.ReadEnds(round);
    log_.ReadEnds(round, topics_, groups_.Groups());
    round.Drain();
    log_.Follow(round, session->credentials, groups_.Groups());

    sample.answered = round.pipeline.Answers() > answers_before;
    sample.brokers = brokers_.Conclude(round, topics_.AbsentBrokers());
    sample.topics = topics_.Conclude(round);
    ConcludeGroups(round, sample);
    log_.Conclude(round, groups_.Groups(), sample);
    ReportReach(*session, sample.answered);
    round.pipeline.Ping();
  }
  sample.taken = Now();
  sample.duration = sample.taken.steady - began;
  return sample;
}

// Learns which brokers, topics and groups there are.
GroupListings Poller::Survey(const Round& round, Session& session) {
  const Instant deadline = SteadyNow() + session.timeout;
  GroupListings listings;
  if (!round.ListsCluster()) {
    // A survey grows with the cluster, but it is the only request that tries every known address.
    if (!DescribeCluster(round)) {
      StartTopicSurvey(session);
      AwaitTopicSurvey(round, session, SteadyNow() + session.timeout);
    }
    return listings;
  }

  StartTopicSurvey(session);
  if (auto late = Await(session.group_survey, Instant{}); late && *late)
    listings.survey = std::move(**late);
  const bool surveying = !session.group_survey.valid();
  if (surveying) {
    session.group_survey = std::async(std::launch::async, &kafka::Admin::SurveyGroups,
                                      &session.pipeline.Admin(), session.timeout);
  }
  ListGroups(round, listings);
  AwaitTopicSurvey(round, session, deadline);
  ListGroups(round, listings);  // For the brokers that are new.

  // The survey of groups waits for every broker. While one is down, a later poll takes its result.
  const bool any_down = std::ranges::any_of(brokers_.Listed(),
                                            [&](BrokerId id) { return round.pipeline.IsDown(id); });
  if (auto survey = Await(session.group_survey, surveying && !any_down ? deadline : Instant{})) {
    if (*survey) {
      listings.survey = std::move(**survey);
      listings.survey_is_fresh = surveying;
    } else {
      faults_.Count(kafka::DescribeGroup::kName, survey->error());
    }
  }
  return listings;
}

void Poller::AwaitTopicSurvey(const Round& round, Session& session, Instant deadline) {
  const auto survey =
      Await(session.topic_survey, deadline).value_or(std::unexpected(kafka::Error::TimedOut()));
  if (!survey) return faults_.Count(kafka::DescribeCluster::kName, survey.error());
  brokers_.Update(survey->brokers);
  topics_.Survey(round, survey->topics);
  round.pipeline.Ping();  // If the cluster has just come back, so have its brokers.
}

bool Poller::DescribeCluster(const Round& round) {
  bool described = false;
  const BrokerId informant = brokers_.Informant(round.pipeline).value_or(kafka::kAnyBroker);
  const auto take = [&](auto brokers) {
    if (!brokers) return faults_.Report(kafka::DescribeCluster::kName, brokers.error());
    brokers_.Update(*brokers);
    described = true;
  };
  round.pipeline.Send(informant, kafka::Ping(topics_.CheapestToDescribe()), [&](auto answer) {
    if (!answer) return faults_.Report(kafka::DescribeTopics::kName, answer.error());
    round.pipeline.Send(informant, kafka::DescribeCluster{}, take);
  });
  round.Drain();
  return described;
}

void Poller::ListGroups(const Round& round, GroupListings& listings) {
  for (const BrokerId broker : brokers_.Listed()) {
    if (listings.by_broker.contains(broker)) continue;
    round.pipeline.Send(broker, kafka::ListGroups{}, [&, broker](auto groups) {
      if (!groups) faults_.Report(kafka::ListGroups::kName, groups.error());
      listings.by_broker[broker] = std::move(groups).value_or(kafka::ListGroups::Answer{});
    });
  }
  round.Drain();
}

void Poller::DescribeTopics(const Round& round) {
  // A second broker is tried if the first falls silent.
  std::optional<BrokerId> asked;
  for (int attempt = 0; attempt < 2; ++attempt) {
    const auto informant = brokers_.Informant(round.pipeline);
    if (!informant || informant == asked) return;
    topics_.Describe(round, *informant);
    round.Drain();
    asked = informant;
  }
}

void Poller::ReadNewStarts(const Round& round) {
  DescribeTopics(round);
  topics_.ReadStarts(round);
  round.Drain();
}

void Poller::ReadGroups(const Round& round) {
  GroupReader reader(round, brokers_, topics_, log_);
  reader.ReadAll(groups_.Groups());
  round.Drain();

  std::vector<KnownGroups::value_type*> early;
  for (auto& group : groups_.Groups()) {
    if (Reference(round, topics_, group.second)) early.push_back(&group);
  }
  if (early.empty()) return;
  // These name topics that were not known before, so their commits were read ahead of the starts.
  ReadNewStarts(round);
  for (auto* group : early) reader.ReadAgain(*group);
  round.Drain();
  for (auto* group : early) Reference(round, topics_, group->second);
}

void Poller::ConcludeGroups(const Round& round, Sample& sample) {
  std::vector<Candidate> groups = groups_.Conclude(round, topics_, outside_);
  outside_.Conclude(round, sample.topics, groups);
  sample.dropped_groups = groups_.Dropped();
  KeepWithinLimits(round, std::move(groups), sample);
}

void Poller::ReportReach(const Session& session, bool answered) {
  const log::Field cluster{"cluster", faults_.Cluster()};
  const log::Field servers{"servers", session.credentials.Servers()};
  if (!answered) {
    log::Error("the cluster does not answer",
               {cluster, servers, {"cause", session.pipeline.Admin().Complaint()}});
  } else if (!answered_) {
    log::Info("the cluster answers", {cluster, servers});
  }
  answered_ = answered;
}

void Poller::Answer(const config::Cluster& settings, Questions& questions, Instant deadline) {
  if (const Session* session = sessions_.Current())
    prober_.Answer(*session, settings.poll, questions, deadline);
}

}  // namespace lagwatch::poll
