#include "truth.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <string>

namespace lagwatch::days {
namespace {

std::string Json(std::optional<Time> time) { return time ? absl::StrCat(time->count()) : "null"; }
std::string Json(const Span& span);
std::string Json(const Incident& incident);
std::string Json(const Clients::Group& group);

std::string JsonList(const auto& items) {
  const auto append = [](std::string* out, const auto& item) { *out += Json(item); };
  return absl::StrCat("[", absl::StrJoin(items, ",\n", append), "]");
}

std::string Json(const Span& span) {
  return absl::StrCat("[", Json(span.from), ",", Json(span.to), "]");
}

std::string Json(const Incident& incident) {
  return absl::StrCat(R"({"kind":")", incident.kind, R"(","began":)", Json(incident.began),
                      R"(,"evident":)", Json(incident.evident), R"(,"grace":)",
                      Json(incident.grace), R"(,"mended":)", Json(incident.mended),
                      R"(,"recovered":)", Json(incident.recovered), R"(,"lost_records":)",
                      incident.lost_records ? "true}" : "false}");
}

std::string Json(const Clients::Group& group) {
  const Consumer& consumer = group.consumer;
  return absl::StrCat(R"({"name":")", consumer.name, R"(","workload":")", group.workload->name,
                      R"(","lives":)", group.workload->role != Role::kForgotten ? "true" : "false",
                      R"(,"born":)", Json(std::max(0s, consumer.habits.born)), R"(,"deleted":)",
                      Json(consumer.habits.deleted), R"(,"usual_pause":)",
                      Json(consumer.UsualPause()), R"(,"first_pause_ended":)",
                      Json(consumer.first_pause_ended), R"(,"incidents":)",
                      group.fate ? JsonList(group.fate->Incidents()) : "[]", "}");
}

}  // namespace

void WriteTruth(const Plan& plan, const Clients& clients, const Downtime& downtime,
                std::ostream& out) {
  out << R"({"length":)" << Json(plan.length) << R"(,"lagwatch_down":)"
      << JsonList(downtime.lagwatch) << R"(,"kafka_down":)" << JsonList(downtime.kafka)
      << R"(,"groups":)" << JsonList(clients.Groups()) << "}\n";
}

}  // namespace lagwatch::days
