#include "kafka/login/kerberos.h"

#include <absl/cleanup/cleanup.h>
#include <gssapi/gssapi_krb5.h>
#include <krb5.h>

#include <atomic>
#include <chrono>
#include <expected>
#include <format>

#include "kafka/owned.h"

namespace lagwatch::kafka {
namespace {

using std::chrono::seconds;
using Context = Owned<std::remove_pointer_t<krb5_context>, krb5_free_context>;

std::unexpected<std::string> Fault(krb5_context context, krb5_error_code code) {
  const char* message = krb5_get_error_message(context, code);
  std::string fault = std::format(
      "no Kerberos ticket: {}; check the user, realm, keytab or password, and krb5.conf", message);
  krb5_free_error_message(context, message);
  return std::unexpected(std::move(fault));
}

krb5_error_code FirstPrincipal(krb5_context context, krb5_keytab keytab, krb5_principal* name) {
  krb5_kt_cursor cursor = nullptr;
  if (const auto code = krb5_kt_start_seq_get(context, keytab, &cursor)) return code;
  krb5_keytab_entry entry{};
  auto code = krb5_kt_next_entry(context, keytab, &entry, &cursor);
  if (code == 0) code = krb5_copy_principal(context, entry.principal, name);
  krb5_free_keytab_entry_contents(context, &entry);
  krb5_kt_end_seq_get(context, keytab, &cursor);
  return code;
}

// Replaces the content of the cache with a new ticket, and returns how long that is valid.
std::expected<seconds, std::string> LogIn(const KerberosLogin& login,
                                          const std::string& cache_name) {
  krb5_context context = nullptr;
  if (const auto code = krb5_init_context(&context)) return Fault(nullptr, code);
  const Context owner(context);
  krb5_keytab keytab = nullptr;
  krb5_principal user = nullptr;
  krb5_ccache cache = nullptr;
  krb5_get_init_creds_opt* options = nullptr;
  krb5_creds ticket{};
  const absl::Cleanup release = [&] {
    krb5_free_cred_contents(context, &ticket);
    krb5_get_init_creds_opt_free(context, options);
    if (cache != nullptr) krb5_cc_close(context, cache);
    krb5_free_principal(context, user);
    if (keytab != nullptr) krb5_kt_close(context, keytab);
  };

  auto code = krb5_cc_resolve(context, cache_name.c_str(), &cache);
  if (code == 0) code = krb5_get_init_creds_opt_alloc(context, &options);
  if (code == 0) code = krb5_get_init_creds_opt_set_out_ccache(context, options, cache);
  if (code == 0 && login.password.empty()) {
    code = krb5_kt_resolve(context, ("FILE:" + login.keytab_path).c_str(), &keytab);
  }
  if (code == 0) {
    code = login.principal.empty() ? FirstPrincipal(context, keytab, &user)
                                   : krb5_parse_name(context, login.principal.c_str(), &user);
  }
  if (code == 0) {
    code = keytab != nullptr
               ? krb5_get_init_creds_keytab(context, &ticket, user, keytab, 0, nullptr, options)
               : krb5_get_init_creds_password(context, &ticket, user, login.password.c_str(),
                                              nullptr, nullptr, 0, nullptr, options);
  }
  if (code != 0) return Fault(context, code);
  // Kerberos times are unsigned after 2038.
  return seconds(static_cast<std::uint32_t>(ticket.times.endtime) -
                 static_cast<std::uint32_t>(ticket.times.authtime));
}

void DestroyCache(const std::string& name) {
  krb5_context context = nullptr;
  if (krb5_init_context(&context) != 0) return;
  const Context owner(context);
  krb5_ccache cache = nullptr;
  if (krb5_cc_resolve(context, name.c_str(), &cache) == 0) krb5_cc_destroy(context, cache);
}

std::string NewCacheName() {
  static std::atomic<std::uint64_t> caches;
  return std::format("MEMORY:lagwatch-{}", ++caches);
}

}  // namespace

TicketCache::TicketCache(KerberosLogin login) : login_(std::move(login)), name_(NewCacheName()) {}

TicketCache::~TicketCache() { DestroyCache(name_); }

std::expected<seconds, std::string> TicketCache::Renew() const { return LogIn(login_, name_); }

void TicketCache::UseOnThisThread() const { UseTicketCacheOnThisThread(name_); }

void UseTicketCacheOnThisThread(const std::string& name) {
  OM_uint32 minor = 0;
  gss_krb5_ccache_name(&minor, name.c_str(), nullptr);
}

}  // namespace lagwatch::kafka
