#include "kafka/complaints.h"

#include <re2/re2.h>

#include <array>
#include <deque>
#include <format>
#include <optional>
#include <utility>

#include "model/text.h"

namespace lagwatch::kafka {
namespace {

constexpr std::size_t kMaxAddresses = 1000;

// Patterns in the library's lines, each with the fix; the first that matches applies. A broker that
// expects more than it is offered just hangs up, so only the scheme and the state tell what.
constexpr auto kFixes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"alert (certificate|bad certificate|unknown ca)",
     "the broker wants a client certificate that it trusts; check --tls.cert-file"},
    {"connecting to a PLAINTEXT broker|wrong version number",
     "the listener seems not to use TLS; check --tls.enabled"},
    {"ssl://.*(Disconnected|Broken pipe).*in state APIVERSION_QUERY",
     "if the listener expects a client certificate, check --tls.cert-file"},
    // The second is a TLS alert, read as a length.
    {"Disconnected.*in state APIVERSION_QUERY|Invalid response size 3525",
     "if the listener expects TLS, set --tls.enabled"},
    {R"(^(\[thrd:\S*\]: )?(ssl://)?[^ /]+/\w+: Disconnected.*after [1-4]?\d{1,3}ms in state UP)",
     "if the listener expects a login, set --sasl.enabled"},
    {"not valid given the current SASL state", "the listener seems not to use SASL"},
    {"mechanism handshake failed", "check --sasl.mechanism"},
    {"Invalid username or password|invalid credentials", "check --sasl.username and the password"},
    {"not found in Kerberos database", "check --sasl.service-name and the broker's host name"},
});

std::string FixFor(std::string_view line) {
  static const auto patterns = [] {
    std::deque<RE2> compiled;
    for (const auto& [pattern, fix] : kFixes) compiled.emplace_back(pattern);
    return compiled;
  }();
  for (std::size_t index = 0; index < kFixes.size(); ++index) {
    if (RE2::PartialMatch(line, patterns[index])) return std::format("; {}", kFixes[index].second);
  }
  return "";
}

}  // namespace

void Complaints::NoteFailure(std::string_view line) {
  static const RE2 failure(R"((?s)(?:\[thrd:.*?\]: )?(?:\w+://)?(\S+)/(?:(\d+)|bootstrap): (.*?))"
                           R"((?: \((?:after \d+ms|average rtt).*)?)");
  std::string address;
  std::optional<std::int32_t> id;
  std::string cause;
  if (!RE2::FullMatch(ValidText(line), failure, &address, &id, &cause)) return;
  if (id) {
    const std::scoped_lock lock(mutex_);
    if (advertised_.size() >= kMaxAddresses) advertised_.clear();
    advertised_[*id] = address;
  }
  // The check of the certificate has already said what is wrong with it.
  if (cause.contains("certificate verify failed")) return;
  Note(address, cause + FixFor(line));
}

void Complaints::Note(const std::string& address, const std::string& cause) {
  const std::scoped_lock lock(mutex_);
  if (causes_.size() >= kMaxAddresses) causes_.clear();
  causes_[""] = causes_[address] = cause;
}

std::map<std::int32_t, std::string> Complaints::FailedBrokers() const {
  const std::scoped_lock lock(mutex_);
  return advertised_;
}

void Complaints::NoteLogin(const std::string& fault) {
  const std::scoped_lock lock(mutex_);
  login_fault_ = fault;
}

std::string Complaints::About(std::string_view address) const {
  const std::scoped_lock lock(mutex_);
  const auto found = causes_.find(address);
  if (found == causes_.end()) return login_fault_;
  return login_fault_.empty() ? found->second : std::format("{}; {}", login_fault_, found->second);
}

}  // namespace lagwatch::kafka
