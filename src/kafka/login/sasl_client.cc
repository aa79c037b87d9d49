#include "kafka/login/sasl_client.h"

#include <absl/strings/str_cat.h>
#include <sasl/sasl.h>

#include <array>
#include <cstdint>
#include <mutex>
#include <utility>

#include "kafka/login/delegation_token.h"

namespace lagwatch::kafka {
namespace {

std::unexpected<ConnectionError> Refusal(std::string cause, std::string fix = "") {
  return std::unexpected(Refused(Step::kLogin, std::move(cause), std::move(fix)));
}

// OAUTHBEARER (RFC 7628) is one line of text, and Cyrus SASL has no plug-in for it.
class TokenClient final : public SaslClient {
 public:
  explicit TokenClient(std::shared_ptr<const LoginKeeper> keeper) : keeper_(std::move(keeper)) {}

  Reply Next(std::string_view challenge) override {
    if (!offered_) return Offer();
    if (challenge.empty() || challenge.front() == '\0') return std::nullopt;
    return Refusal("the broker refuses the token: " + keeper_->HideSecrets(challenge),
                   keeper_->LastError());
  }

 private:
  Reply Offer() {
    keeper_->AwaitFirstAttempt();
    const auto token = keeper_->CurrentToken();
    if (!token) return Refusal(keeper_->LastError());
    offered_ = true;
    constexpr std::string_view kEnd = "\x01";
    std::string message = absl::StrCat("n,,", kEnd, "auth=Bearer ", token->value, kEnd);
    for (const auto& [name, value] : keeper_->GetCredentials().Sasl().tokens->extensions)
      absl::StrAppend(&message, name, "=", value, kEnd);
    return message.append(kEnd);
  }

  std::shared_ptr<const LoginKeeper> keeper_;
  bool offered_ = false;
};

// PLAIN, SCRAM and GSSAPI.
class CyrusClient final : public SaslClient {
 public:
  CyrusClient(std::shared_ptr<const LoginKeeper> keeper, std::string host)
      : keeper_(std::move(keeper)), host_(std::move(host)) {}
  CyrusClient(const CyrusClient&) = delete;
  CyrusClient& operator=(const CyrusClient&) = delete;
  ~CyrusClient() override { sasl_dispose(&connection_); }

  Reply Next(std::string_view challenge) override {
    if (state_ == State::kComplete) return std::nullopt;
    keeper_->AwaitFirstAttempt();
    keeper_->UseTicketOnThisThread();
    if (state_ == State::kNew && Open() != SASL_OK) return Refusal("Cyrus SASL cannot be started");

    const char* message = nullptr;
    unsigned size = 0;
    sasl_interact_t* prompts = nullptr;
    int result = SASL_INTERACT;
    while (result == SASL_INTERACT) {
      AnswerPrompts(prompts);
      result = state_ == State::kNew ? sasl_client_start(connection_, Settings().mechanism.c_str(),
                                                         &prompts, &message, &size, nullptr)
                                     : sasl_client_step(connection_, challenge.data(),
                                                        static_cast<unsigned>(challenge.size()),
                                                        &prompts, &message, &size);
    }
    if (result != SASL_OK && result != SASL_CONTINUE) return Failure();
    state_ = result == SASL_OK ? State::kComplete : State::kUnderWay;
    if (state_ == State::kComplete && size == 0) return std::nullopt;
    return std::string(message, message + size);
  }

 private:
  enum class State : std::uint8_t { kNew, kUnderWay, kComplete };

  [[nodiscard]] const Login& Settings() const { return keeper_->GetCredentials().Sasl(); }

  int Open() {
    // Without a function, the library asks for a value with a prompt.
    static const std::array<sasl_callback_t, 4> callbacks{{{.id = SASL_CB_USER},
                                                           {.id = SASL_CB_AUTHNAME},
                                                           {.id = SASL_CB_PASS},
                                                           {.id = SASL_CB_LIST_END}}};
    const std::string service = keeper_->GetCredentials().Property("sasl.kerberos.service.name");
    return sasl_client_new(service.c_str(), host_.c_str(), nullptr, nullptr, callbacks.data(), 0,
                           &connection_);
  }

  // The authorization id stays empty: Kafka accepts no other than the user's own.
  void AnswerPrompts(sasl_interact_t* prompt) const {
    for (; prompt != nullptr && prompt->id != SASL_CB_LIST_END; ++prompt) {
      std::string_view answer = "";
      if (prompt->id == SASL_CB_AUTHNAME) answer = Settings().username;
      if (prompt->id == SASL_CB_PASS) answer = Settings().password;
      prompt->result = answer.data();
      prompt->len = static_cast<unsigned>(answer.size());
    }
  }

  [[nodiscard]] Reply Failure() const {
    if (std::string fault = keeper_->LastError(); !fault.empty()) return Refusal(std::move(fault));
    return Refusal(sasl_errdetail(connection_),
                   Settings().kerberos
                       ? "check the ticket, --sasl.service-name and the broker's host name"
                       : "");
  }

  std::shared_ptr<const LoginKeeper> keeper_;
  std::string host_;
  sasl_conn_t* connection_ = nullptr;
  State state_ = State::kNew;
};

}  // namespace

void InitializeSasl() {
  static std::once_flag once;
  std::call_once(once, [] { sasl_client_init(nullptr); });
}

std::unique_ptr<SaslClient> SaslClient::Make(std::shared_ptr<const LoginKeeper> keeper,
                                             std::string host) {
  if (keeper->GetCredentials().Sasl().tokens)
    return std::make_unique<TokenClient>(std::move(keeper));
  if (keeper->GetCredentials().Sasl().delegation_token)
    return MakeDelegationTokenClient(keeper->GetCredentials().Sasl());
  InitializeSasl();
  return std::make_unique<CyrusClient>(std::move(keeper), std::move(host));
}

}  // namespace lagwatch::kafka
