#include "kafka/login/environment_variables.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <vector>

namespace lagwatch::kafka {
namespace {

bool Exists(const std::string& path) {
  std::error_code error;
  return std::filesystem::exists(path, error);
}

// Sets the variable even if no candidate exists, so that the build prefix is never used.
void SetDefault(const char* name, const std::vector<std::string>& candidates) {
  if (!Variable(name).empty()) return;
  const auto found = std::ranges::find_if(candidates, Exists);
  setenv(name, (found == candidates.end() ? candidates.front() : *found).c_str(), 1);
}

// Adding a variable is safe only while there is one thread; replacing one later moves no memory.
[[gnu::constructor]] void SetDefaults() {
  SetDefault("SSL_CERT_FILE", {"/etc/ssl/certs/ca-certificates.crt",  // Debian, Alpine, Arch
                               "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // Red Hat
                               "/etc/ssl/ca-bundle.pem",                             // SUSE
                               "/etc/ssl/cert.pem"});
  SetDefault("SSL_CERT_DIR", {"/etc/ssl/certs", "/etc/pki/tls/certs"});
  SetDefault("KRB5_CONFIG", {"/etc/krb5.conf"});
  Dl_info library{};
  if (dladdr(dlsym(RTLD_DEFAULT, "sasl_client_init"), &library) != 0) {
    SetDefault("SASL_PATH", {std::filesystem::path(library.dli_fname).replace_filename("sasl2")});
  }
}

}  // namespace

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  const std::string_view text = value == nullptr ? "" : value;
  return std::string(text.substr(0, text.find_last_not_of("\r\n") + 1));
}

SystemTrust FindSystemTrust() {
  const std::string file = Variable("SSL_CERT_FILE");
  std::vector<std::string> directories = absl::StrSplit(Variable("SSL_CERT_DIR"), ':');
  std::erase_if(directories, std::not_fn(Exists));
  return {.file = Exists(file) ? file : "", .directories = absl::StrJoin(directories, ":")};
}

void UseKerberosConfig(const std::string& path) {
  static std::mutex mutex;
  static const std::string system = Variable("KRB5_CONFIG");
  static std::vector<std::string> paths;
  const std::scoped_lock lock(mutex);
  const std::string& wanted = path.empty() ? system : path;
  std::erase(paths, wanted);
  paths.insert(paths.begin(), wanted);
  setenv("KRB5_CONFIG", absl::StrJoin(paths, ":").c_str(), 1);
}

}  // namespace lagwatch::kafka
