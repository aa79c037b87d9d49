#include "kafka/complaints.h"

#include <re2/re2.h>

#include <array>
#include <format>
#include <utility>

#include "model/text.h"

namespace lagwatch::kafka {
namespace {

constexpr std::size_t kMaxAddresses = 1000;

constexpr std::string_view kNeedsTls = "the listener seems to expect TLS; set --tls.enabled";
constexpr std::string_view kNoTls = "the listener seems not to use TLS; check --tls.enabled";
constexpr std::string_view kNeedsCertificate =
    "the broker wants a client certificate that it trusts; check --tls.cert-file";

// Words in the library's messages, each with the fix.
constexpr auto kFixes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"connecting to a SSL listener", kNeedsTls},
    {"Invalid response size 3525", kNeedsTls},  // A TLS alert, read as a length.
    {"connecting to a PLAINTEXT broker", kNoTls},
    {"wrong version number", kNoTls},
    {"alert certificate", kNeedsCertificate},
    {"alert bad certificate", kNeedsCertificate},
    {"alert unknown ca", kNeedsCertificate},
    {"might require SASL", "if so, set --sasl.enabled"},
    {"not valid given the current SASL state", "the listener seems not to use SASL"},
    {"mechanism handshake failed", "check --sasl.mechanism"},
    {"nvalid username or password", "check --sasl.username and the password"},
    {"invalid credentials", "check the user and the password or token"},
    {"not found in Kerberos database", "check --sasl.service-name and the broker's host name"},
});

std::string WithFix(const std::string& cause) {
  for (const auto& [words, fix] : kFixes) {
    if (cause.contains(words)) return std::format("{}; {}", cause, fix);
  }
  return cause;
}

}  // namespace

void Complaints::NoteFailure(std::string_view line) {
  static const RE2 failure(R"((?s)(?:\[thrd:.*?\]: )?(?:\w+://)?(\S+)/(?:\d+|bootstrap): (.*?))"
                           R"((?: \((?:after \d+ms|average rtt).*)?)");
  std::string address;
  std::string cause;
  if (!RE2::FullMatch(ValidText(line), failure, &address, &cause)) return;
  // The check of the certificate has already said what is wrong with it.
  if (cause.contains("certificate verify failed")) return;
  Note(address, WithFix(cause));
}

void Complaints::Note(const std::string& address, const std::string& cause) {
  const std::scoped_lock lock(mutex_);
  if (causes_.size() >= kMaxAddresses) causes_.clear();
  causes_[""] = causes_[address] = cause;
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
