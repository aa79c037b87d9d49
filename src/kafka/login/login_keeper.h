#pragma once

#include <condition_variable>
#include <expected>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "kafka/login/credentials.h"
#include "model/units.h"

namespace lagwatch::kafka {

// Keeps one login's token or Kerberos ticket fresh, on a thread of its own, for lagwatch's own
// connections and librdkafka's alike. Safe from any thread.
class LoginKeeper {
 public:
  // `cluster` names it in the log. Throws std::system_error if its thread cannot be started.
  static std::shared_ptr<LoginKeeper> Start(std::string cluster, Credentials credentials);

  [[nodiscard]] const std::string& Cluster() const { return cluster_; }
  [[nodiscard]] const Credentials& GetCredentials() const { return credentials_; }

  // Blocks until a token or ticket has been asked for once, if the login needs either.
  void AwaitFirstAttempt() const;
  // Why the last attempt failed; empty if it did not.
  [[nodiscard]] std::string LastError() const;

  // The newest token, with what is left of its life. None until one has been fetched. After a
  // failed renewal the last one stays.
  [[nodiscard]] std::optional<Token> CurrentToken() const;
  // `text` without the password and the newest tokens. A broker's own validator may quote them.
  [[nodiscard]] std::string HideSecrets(std::string_view text) const;
  // Makes GSSAPI use this login's ticket on the calling thread.
  void UseTicketOnThisThread() const;

 private:
  LoginKeeper(std::string cluster, Credentials credentials);

  void KeepRenewing(const std::stop_token& stop);
  // Each returns the time until the next renewal is due.
  std::expected<Duration, std::string> RenewToken(const std::stop_token& stop);
  std::expected<Duration, std::string> RenewTicket();

  const std::string cluster_;
  const Credentials credentials_;
  std::optional<TicketCache> tickets_;  // None if the cache that kinit keeps is used.

  mutable std::mutex mutex_;
  mutable std::condition_variable_any changed_;
  bool attempted_ = false;
  std::string last_error_;
  std::optional<std::string> token_;
  std::string previous_token_;  // A login that is under way may still use it.
  Instant token_expires_;

  std::jthread thread_;  // Last: it uses the rest.
};

}  // namespace lagwatch::kafka
