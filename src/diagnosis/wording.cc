#include "diagnosis/wording.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/strip.h>

#include <cassert>
#include <chrono>

namespace lagwatch::diagnosis {
namespace {

std::string WithCommas(std::string digits) {
  for (auto place = std::ssize(digits) - 3; place > 0; place -= 3) digits.insert(place, ",");
  return digits;
}

// Small amounts get two digits, which is as well as any rate is known.
std::string AmountText(double amount) {
  assert(amount >= 0);
  if (amount < 0.001) return "0";
  if (amount < 9.95) return absl::StrFormat("%.2g", amount);
  return WithCommas(absl::StrFormat("%.0f", amount));
}

}  // namespace

std::string NumberText(std::int64_t number) {
  assert(number >= 0);
  return WithCommas(std::to_string(number));
}

std::string CountText(std::int64_t count, std::string_view noun) {
  return absl::StrCat(NumberText(count), " ", noun, count == 1 ? "" : "s");
}

std::string RateText(double per_second) { return AmountText(per_second) + "/s"; }

std::string FactorText(double factor) { return AmountText(factor) + " times"; }

std::string PartitionText(std::string_view topic, PartitionId partition) {
  return absl::StrCat(topic, "/", partition);
}

std::string MemberText(const Member& member) {
  const std::string& name = member.client_id.empty() ? member.Identity() : member.client_id;
  // Brokers give the address as Java prints it.
  const std::string_view host = absl::StripPrefix(member.host, "/");
  return host.empty() ? name : absl::StrCat(name, " on ", host);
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
