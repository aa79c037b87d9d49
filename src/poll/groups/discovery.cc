#include "poll/groups/discovery.h"

#include "poll/groups/group_answers.h"

namespace lagwatch::poll {

Discovery ListedGroups(const PollContext& poll) {
  Discovery discovery;
  const Handler<kafka::ListGroups> take = [&](const auto&, auto& response, Exchange& exchange) {
    if (!response) {
      exchange.Note(response.error());
      return;
    }
    // A coordinator that is loading may still list a part.
    if (response->error == kafka::Error::kNone) {
      discovery.listed_all.insert(exchange.broker);
    } else {
      exchange.Note(response->error);
    }
    for (const auto& [id, protocol_type, state, type] : response->groups) {
      discovery.groups.push_back({.id = InternedString(id),
                                  .protocol = ToProtocol(type, protocol_type),
                                  .listed_by = exchange.broker,
                                  .state = ToGroupState(state)});
    }
  };
  for (const auto& [id, link] : poll.Client().Links())
    poll.Client().Send(id, kafka::ListGroups{}, take);
  poll.Client().Await(poll.StepDeadline(0.25));
  return discovery;
}

Discovery NamedGroups(const config::Scope& scope) {
  Discovery discovery;
  for (const std::string& name : scope.group_names) {
    if (name.size() <= kafka::kMaxStringBytes) discovery.groups.push_back({.id = name});
  }
  return discovery;
}

}  // namespace lagwatch::poll
