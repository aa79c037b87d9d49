#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/candidate.h"
#include "outside/source.h"

namespace lagwatch::outside {

// Gives each group a name of its own. Kafka's groups keep theirs, then the first to ask.
class NameRegister {
 public:
  struct Claim {
    Candidate candidate;
    const Source* source = nullptr;
  };

  // Adds the claimants to Kafka's `groups`, which are and stay in order of name.
  void Merge(std::vector<Claim> claims, std::vector<Candidate>& groups);

 private:
  std::map<std::string, std::string> holders_;  // Of the last poll; empty for a group in Kafka.
};

}  // namespace lagwatch::outside
