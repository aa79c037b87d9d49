#pragma once

#include <expected>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kafka/error.h"
#include "kafka/login/credentials.h"
#include "model/question.h"
#include "model/units.h"

namespace lagwatch::kafka {

class Fetcher;

// Finds the next record that a consumer would be given. This is lagwatch's only read of a user's
// topic: it takes the offset and never looks at the key or the value.
class Peeker {
 public:
  static std::expected<std::unique_ptr<Peeker>, std::string> Open(const std::string& cluster,
                                                                  const Credentials& credentials,
                                                                  Duration timeout);
  ~Peeker();

  // Answers what it can by `deadline`. Returns the topics that it may not read.
  std::vector<std::string> Answer(std::span<Question* const> questions, Instant deadline);

 private:
  explicit Peeker(std::unique_ptr<Fetcher> fetcher);

  std::unique_ptr<Fetcher> fetcher_;
};

}  // namespace lagwatch::kafka
