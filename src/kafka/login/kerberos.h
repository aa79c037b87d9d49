#pragma once

#include <functional>
#include <memory>
#include <string>

namespace lagwatch::kafka {

// With neither a password nor a keytab, the ticket cache that kinit keeps is used.
struct KerberosLogin {
  std::string principal;  // Empty for the keytab's first.
  std::string password;
  std::string keytab_path;
  std::string keytab;       // The content, so that a rotation shows.
  std::string config_path;  // Empty for the system's.

  bool operator==(const KerberosLogin&) const = default;
};

// Keeps a ticket fresh, in a cache of its own in memory, so that each cluster can log in as a
// different principal.
class KerberosTicket {
 public:
  // Called on the ticket's thread after each attempt: with the cause of a failure, or empty.
  using Observer = std::function<void(const std::string& fault)>;

  // Waits up to a second for the first ticket.
  KerberosTicket(const KerberosLogin& login, Observer observer);
  // Waits for a request to the KDC that is under way.
  ~KerberosTicket();

  // Makes GSSAPI use this ticket on the calling thread.
  void UseOnThisThread() const;

 private:
  class Renewer;
  std::unique_ptr<Renewer> renewer_;  // Null when kinit's cache is used.
};

}  // namespace lagwatch::kafka
