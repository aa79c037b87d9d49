#include "kafka/login/login_keeper.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "kafka/login/environment_variables.h"
#include "log/log.h"
#include "model/background.h"

namespace lagwatch::kafka {
namespace {

using std::chrono::seconds;

constexpr Duration kFirstRetry = seconds(2);
constexpr Duration kLongestTokenRetry = seconds(10);
// A KDC may lock a principal out after many failures.
constexpr Duration kLongestTicketRetry = seconds(60);

}  // namespace

std::shared_ptr<LoginKeeper> LoginKeeper::Start(std::string cluster, Credentials credentials) {
  // The destructor waits for a request to the KDC that is under way.
  const auto destroy = [](LoginKeeper* keeper) {
    std::unique_ptr<LoginKeeper> owner(keeper);
    if (owner->thread_.request_stop()) DestroyInBackground(std::move(owner));
  };
  return {new LoginKeeper(std::move(cluster), std::move(credentials)), destroy};
}

LoginKeeper::LoginKeeper(std::string cluster, Credentials credentials)
    : cluster_(std::move(cluster)), credentials_(std::move(credentials)) {
  const Login& login = credentials_.Sasl();
  if (const auto& kerberos = login.kerberos) {
    UseKerberosConfig(kerberos->config_path);
    if (!kerberos->password.empty() || !kerberos->keytab_path.empty()) tickets_.emplace(*kerberos);
  }
  attempted_ = !login.tokens && !tickets_;
  if (!attempted_) thread_ = std::jthread([this](const auto& stop) { KeepRenewing(stop); });
}

void LoginKeeper::AwaitFirstAttempt() const {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return attempted_; });
}

std::string LoginKeeper::LastError() const {
  const std::scoped_lock lock(mutex_);
  return last_error_;
}

std::optional<Token> LoginKeeper::CurrentToken() const {
  const std::scoped_lock lock(mutex_);
  if (!token_) return std::nullopt;
  return Token{.value = *token_, .lifetime = std::max(Duration(0), token_expires_ - SteadyNow())};
}

std::string LoginKeeper::HideSecrets(std::string_view text) const {
  constexpr std::string_view kHidden = "[hidden]";
  const std::scoped_lock lock(mutex_);
  return absl::StrReplaceAll(text, {{credentials_.Sasl().password, kHidden},
                                    {token_.value_or(""), kHidden},
                                    {previous_token_, kHidden}});
}

void LoginKeeper::UseTicketOnThisThread() const {
  const auto& kerberos = credentials_.Sasl().kerberos;
  if (tickets_) {
    tickets_->UseOnThisThread();
  } else if (kerberos && !kerberos->ticket_cache.empty()) {
    UseTicketCacheOnThisThread(kerberos->ticket_cache);
  }
}

void LoginKeeper::KeepRenewing(const std::stop_token& stop) {
  const Duration longest_retry = tickets_ ? kLongestTicketRetry : kLongestTokenRetry;
  Duration retry = kFirstRetry;
  while (!stop.stop_requested()) {
    const auto due = tickets_ ? RenewTicket() : RenewToken(stop);
    // Logged at once, while the last token or ticket may still be good.
    if (!due && !stop.stop_requested())
      log::Warn("cannot get or renew the login", {{"cluster", cluster_}, {"cause", due.error()}});
    const Duration pause = due.value_or(retry);
    retry = due ? kFirstRetry : std::min(2 * retry, longest_retry);

    std::unique_lock lock(mutex_);
    attempted_ = true;
    last_error_ = due.error_or("");
    changed_.notify_all();
    changed_.wait_for(lock, stop, pause, [] { return false; });
  }
}

std::expected<Duration, std::string> LoginKeeper::RenewToken(const std::stop_token& stop) {
  const auto fetch = [&](const auto& source) { return FetchToken(source, stop); };
  auto token = std::visit(fetch, credentials_.Sasl().tokens->source);
  if (!token) return std::unexpected("no SASL token: " + token.error());
  const std::scoped_lock lock(mutex_);
  if (token_ != token->value) previous_token_ = token_.value_or("");
  token_ = std::move(token->value);
  token_expires_ = SteadyNow() + token->lifetime;
  return std::max(token->lifetime * 4 / 5, Duration(500));
}

std::expected<Duration, std::string> LoginKeeper::RenewTicket() {
  return tickets_->Renew().transform(
      [](seconds lifetime) -> Duration { return std::max(lifetime / 2, seconds(1)); });
}

}  // namespace lagwatch::kafka
