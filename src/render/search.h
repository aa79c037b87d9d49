// Finding and ordering names as a person means it. Nothing here changes once it is made, so any
// thread may use it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/report.h"

namespace lagwatch::render {

// The text of a search box. Spaces around it and ASCII case do not count, and an empty search
// matches everything.
class Search {
 public:
  Search() = default;
  explicit Search(std::string_view typed);

  [[nodiscard]] bool IsEmpty() const { return words_.empty(); }
  [[nodiscard]] bool IsIn(std::string_view text) const;
  // In a value, or as "team: money" or "team=money".
  [[nodiscard]] bool IsIn(const Labels& labels) const;
  // In its ids or its host.
  [[nodiscard]] bool IsIn(const Member& member) const;

  // "7" names that partition of any topic, and "orders/7" that of one.
  [[nodiscard]] bool NamesPartition(std::string_view topic, PartitionId partition) const;
  [[nodiscard]] bool IsPartition() const { return partition_.has_value(); }

 private:
  std::string words_;
  std::optional<PartitionId> partition_;
  std::string topic_;  // Of `partition_`; may be empty.
};

// Whatever the ASCII case, and with "worker-2" before "worker-10".
bool NameBefore(std::string_view a, std::string_view b);

}  // namespace lagwatch::render
