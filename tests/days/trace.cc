#include "trace.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <iostream>

namespace lagwatch::days {

void Trace::Note(Time now, const Report& report) {
  const auto group = std::ranges::find(report.groups, group_, &GroupReport::name);
  const bool listed = group != report.groups.end();
  std::string status(listed ? Name(group->status) : "(not listed)");
  if (listed && group->diagnosis) absl::StrAppend(&status, ", ", Name(group->diagnosis->cause));
  const bool remind = listed && group->status != Status::kOk && now >= reminder_;
  if (std::exchange(last_, status) == status && !remind) return;
  reminder_ = now + 5min;
  std::cout << now.count() << '\t' << status;
  if (listed) {
    std::cout << " [" << Name(group->state) << ", lag "
              << (group->lag_sum ? absl::StrCat(*group->lag_sum) : "?") << ", "
              << (group->seconds ? absl::StrCat(*group->seconds) : "?") << " s] " << group->reason;
    if (group->diagnosis) std::cout << " | " << group->diagnosis->text;
  }
  std::cout << '\n';
}

}  // namespace lagwatch::days
