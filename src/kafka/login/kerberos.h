// Gets Kerberos tickets for SASL GSSAPI, without running kinit.
#pragma once

#include <chrono>
#include <expected>
#include <string>

namespace lagwatch::kafka {

// With neither a password nor a keytab, the ticket cache that kinit keeps is used.
struct KerberosLogin {
  std::string principal;  // Empty for the keytab's first.
  std::string password;
  std::string keytab_path;
  std::string keytab;        // The content, so that a rotation shows.
  std::string config_path;   // Empty for the system's.
  std::string ticket_cache;  // The one that kinit keeps; empty for KRB5CCNAME, or the default.

  bool operator==(const KerberosLogin&) const = default;
};

// Holds a ticket in memory, apart from all others, so that each cluster can log in as a different
// principal. Safe from any thread.
class TicketCache {
 public:
  // `login` has a password or a keytab.
  explicit TicketCache(KerberosLogin login);
  TicketCache(const TicketCache&) = delete;
  TicketCache& operator=(const TicketCache&) = delete;
  ~TicketCache();

  // Asks the KDC for a new ticket, and returns how long that is valid. Blocks. After a failure the
  // last ticket stays.
  [[nodiscard]] std::expected<std::chrono::seconds, std::string> Renew() const;

  // Makes GSSAPI use this cache on the calling thread.
  void UseOnThisThread() const;

 private:
  const KerberosLogin login_;
  const std::string name_;
};

// Makes GSSAPI, on the calling thread, use a cache that another program keeps.
void UseTicketCacheOnThisThread(const std::string& name);

}  // namespace lagwatch::kafka
