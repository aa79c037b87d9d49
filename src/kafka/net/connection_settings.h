#pragma once

#include <cstddef>
#include <cstdint>
#include <expected>
#include <memory>
#include <optional>
#include <string>

#include "kafka/connection_error.h"
#include "kafka/login/login_keeper.h"
#include "kafka/login/tls_context.h"

namespace lagwatch::kafka {

// What all of one session's own connections are made with. It does not change once it is made.
struct ConnectionSettings {
  enum class Family : std::uint8_t { kAny, kV4, kV6 };

  // From the same properties as librdkafka's connections. The error names one that is refused.
  static std::expected<ConnectionSettings, std::string> Make(std::shared_ptr<LoginKeeper> login);

  std::shared_ptr<LoginKeeper> login;
  std::optional<TlsContext> tls;
  std::string client_id;
  std::size_t max_answer_bytes = 0;
  Family family = Family::kAny;
  bool canonical_bootstrap_names = false;  // TLS and Kerberos go by a bootstrap server's own name.
  bool keep_alive = true;
  bool no_delay = true;
  int send_buffer_bytes = 0;  // Zero for the system's choice.
  int receive_buffer_bytes = 0;
};

}  // namespace lagwatch::kafka
