#include "diagnosis/wording.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/strip.h>

#include <cassert>
#include <chrono>

#include "model/text.h"

namespace lagwatch::diagnosis {
namespace {

// Small amounts get two digits, which is as well as any rate is known.
std::string AmountText(double amount) {
  assert(amount >= 0);
  if (amount < 0.001) return "0";
  if (amount < 9.95) return absl::StrFormat("%.2g", amount);
  return WithCommas(absl::StrFormat("%.0f", amount));
}

}  // namespace

std::string RateText(double per_second) { return AmountText(per_second) + "/s"; }

std::string FactorText(double factor) { return AmountText(factor) + " times"; }

std::string PartitionText(std::string_view topic, PartitionId partition) {
  return absl::StrCat(topic, "/", partition);
}

std::string MemberText(const Member& member) {
  const InternedString& name = member.client_id.empty() ? member.Identity() : member.client_id;
  // Brokers give the address as Java prints it.
  const std::string_view host = absl::StripPrefix(member.host, "/");
  return host.empty() ? name.ToString() : absl::StrCat(name, " on ", host);
}

std::string TimeText(WallTime time, WallTime now) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::hh_mm_ss clock(time - day);
  std::string text =
      absl::StrFormat("%02d:%02d UTC", clock.hours().count(), clock.minutes().count());
  if (now - time < std::chrono::hours(12)) return text;
  const std::chrono::year_month_day date(day);
  return absl::StrFormat("%d-%02u-%02u %s", static_cast<int>(date.year()),
                         static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                         text);
}

void Blame(const Member& member, Diagnosis& diagnosis) {
  diagnosis.client_id = member.client_id;
  diagnosis.client_host = member.host;
}

}  // namespace lagwatch::diagnosis
