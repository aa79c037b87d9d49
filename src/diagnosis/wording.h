// The pieces of a diagnosis's text. They keep no state, so any thread may call them.
#pragma once

#include <absl/strings/str_cat.h>

#include <string>
#include <string_view>

#include "model/diagnosis.h"
#include "model/group.h"
#include "model/text.h"
#include "model/units.h"

namespace lagwatch::diagnosis {

std::string RateText(double per_second);                                   // 95/s, or 0.25/s
std::string FactorText(double factor);                                     // 6 times, or 1.5 times
std::string PartitionText(std::string_view topic, PartitionId partition);  // orders/7
std::string MemberText(const Member& member);                              // billing-3 on 10.0.4.7
// 03:02 UTC, with the date where the time of day could mean two days.
std::string TimeText(WallTime time, WallTime now);

void AddWords(Diagnosis& diagnosis, const auto&... words) {
  diagnosis.text = absl::StrCat(diagnosis.text, words...);
}

// Makes `member` the culprit.
void Blame(const Member& member, Diagnosis& diagnosis);

}  // namespace lagwatch::diagnosis
