#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/candidate.h"
#include "outside/source.h"

namespace lagwatch::outside {

// Keeps the names of groups unique when Kafka and other sources use the same one. A group in Kafka
// keeps its name, and after that the first source to claim it. The others get their source's
// qualifier as a prefix. For the cluster's thread.
class NameRegister {
 public:
  // A group from outside Kafka, under the name that it wants.
  struct Claim {
    Candidate candidate;
    const Source* source = nullptr;
  };

  // Adds the claimed groups to Kafka's `groups`, which must be in order of name and stay so. A name
  // that has passed to another source is left out of this poll, so that it inherits no history.
  void Merge(std::vector<Claim> claims, std::vector<Candidate>& groups);

 private:
  // Who had each claimed name in the last poll; empty for a group in Kafka.
  std::map<std::string, std::string, std::less<>> holders_;
};

}  // namespace lagwatch::outside
