#include "http/protection.h"

#include <utility>

#include "config/text_file.h"
#include "log/log.h"

namespace lagwatch::http {
namespace {

void Report(const std::string& path, const std::expected<void, std::string>& loaded) {
  if (loaded) {
    log::Info("the endpoint uses a changed file", {{"file", path}});
  } else {
    log::Error("a changed file of the endpoint is unusable; the old one stays in force",
               {{"error", loaded.error()}});
  }
}

}  // namespace

std::expected<Protection, std::string> Protection::Read(const config::WebAccess& access) {
  Protection protection;
  protection.access_ = access;
  if (access.tls) {
    protection.tls_files_.paths = {access.cert_file, access.key_file};
    if (access.require_client_cert) protection.tls_files_.paths.push_back(access.client_ca_file);
    protection.tls_files_.Reread();
    if (auto loaded = protection.LoadTls(); !loaded) return std::unexpected(loaded.error());
  }
  if (!access.basic_auth_file.empty()) {
    protection.password_files_.paths = {access.basic_auth_file};
    protection.password_files_.Reread();
    if (auto loaded = protection.LoadPasswords(); !loaded) return std::unexpected(loaded.error());
  }
  return protection;
}

void Protection::Refresh() {
  if (tls_files_.HasSettledOnNewContents()) Report(access_.cert_file, LoadTls());
  if (password_files_.HasSettledOnNewContents()) Report(access_.basic_auth_file, LoadPasswords());
}

// Contents rather than times: Kubernetes swaps links, and cp -p keeps a file's time.
void Protection::FileSet::Reread() {
  seen.clear();
  for (const std::string& path : paths) seen.push_back(config::ReadTextFile(path));
}

bool Protection::FileSet::HasSettledOnNewContents() {
  const Contents before = std::move(seen);
  Reread();
  return seen == before && seen != tried;
}

std::expected<void, std::string> Protection::LoadTls() {
  tls_files_.tried = tls_files_.seen;
  for (const auto& content : tls_files_.seen) {
    if (!content) return std::unexpected(content.error());
  }
  return LoadTlsContext(access_).transform([this](TlsContext tls) { tls_ = std::move(tls); });
}

std::expected<void, std::string> Protection::LoadPasswords() {
  password_files_.tried = password_files_.seen;
  return password_files_.seen.front()
      .and_then(
          [this](const auto& text) { return Passwords::Parse(access_.basic_auth_file, text); })
      .transform([this](std::unique_ptr<Passwords> loaded) { passwords_ = std::move(loaded); });
}

}  // namespace lagwatch::http
