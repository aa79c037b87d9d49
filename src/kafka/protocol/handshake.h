// The requests that open a connection.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "kafka/protocol/api.h"

namespace lagwatch::kafka {

// Which versions of each request the broker speaks.
struct ApiVersions {
  static constexpr Api kApi{18, "ApiVersions", 0, 3, 3};

  struct Range {
    std::int16_t key = 0;
    std::int16_t oldest = 0;
    std::int16_t newest = 0;

    void Layout(this auto& self, auto& wire) {
      wire.Field(self.key);
      wire.Field(self.oldest);
      wire.Field(self.newest);
    }
  };

  // A broker that lacks the version that was sent says kUnsupportedVersion, in version 0.
  struct Response {
    Error error{};
    std::vector<Range> apis;

    void Layout(this auto& self, auto& wire) {
      wire.Field(self.error);
      wire.Field(self.apis);
      if (wire.Version() >= 1) wire.Unused(std::int32_t{0});  // Throttle time.
    }

    // The newest version that both sides speak, if there is one.
    [[nodiscard]] std::optional<std::int16_t> Negotiate(const Api& api) const {
      const auto offered = std::ranges::find(apis, api.key, &Range::key);
      if (offered == apis.end()) return std::nullopt;
      const std::int16_t version = std::min(offered->newest, api.newest);
      if (version < std::max(offered->oldest, api.oldest)) return std::nullopt;
      return version;
    }
  };

  String software_name;
  String software_version;

  void Layout(this auto& self, auto& wire) {
    if (wire.Version() < 3) return;
    wire.Field(self.software_name);
    wire.Field(self.software_version);
  }
};

struct SaslHandshake {
  // Version 0 is left out: with it, the SASL messages would not be wrapped in SaslAuthenticate.
  static constexpr Api kApi{17, "SaslHandshake", 1, 1};

  struct Response {
    Error error{};
    std::vector<String> mechanisms;

    void Layout(this auto& self, auto& wire) {
      wire.Field(self.error);
      wire.Field(self.mechanisms);
    }
  };

  String mechanism;

  void Layout(this auto& self, auto& wire) { wire.Field(self.mechanism); }
};

// One message of a SASL login, and the broker's reply.
struct SaslAuthenticate {
  static constexpr Api kApi{36, "SaslAuthenticate", 0, 2, 2};

  struct Response {
    Error error{};
    String error_message;
    Bytes challenge;
    std::int64_t session_lifetime_ms = 0;  // Zero for no limit.

    void Layout(this auto& self, auto& wire) {
      wire.Field(self.error);
      wire.Field(self.error_message);
      wire.Field(self.challenge);
      if (wire.Version() >= 1) wire.Field(self.session_lifetime_ms);
    }
  };

  Bytes message;

  void Layout(this auto& self, auto& wire) { wire.Field(self.message); }
};

}  // namespace lagwatch::kafka
