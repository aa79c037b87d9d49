#pragma once

#include <expected>
#include <memory>
#include <string>
#include <vector>

#include "config/configuration.h"
#include "http/passwords.h"
#include "http/tls.h"

namespace lagwatch::http {

// The endpoint's TLS context and passwords, loaded from the files that the settings name. Copies
// share what is loaded. Not thread-safe: give another thread a copy.
class Protection {
 public:
  // The error names the file and the fix.
  static std::expected<Protection, std::string> Read(const config::WebAccess& access);

  // Reads the files again, and loads those that have changed and then stayed the same since the
  // previous call, so that a half-written one is never used. What cannot be loaded is logged, and
  // the old stays in force.
  void Refresh();

  [[nodiscard]] const TlsContext& Tls() const { return tls_; }         // Null for plain HTTP.
  [[nodiscard]] Passwords* Users() const { return passwords_.get(); }  // Null if none is needed.

 private:
  using Contents = std::vector<std::expected<std::string, std::string>>;

  // Files that are loaded together.
  struct FileSet {
    std::vector<std::string> paths;
    Contents tried;  // At the last attempt to load them.
    Contents seen;   // At the last read.

    void Reread();
    bool HasSettledOnNewContents();
  };

  std::expected<void, std::string> LoadTls();
  std::expected<void, std::string> LoadPasswords();

  config::WebAccess access_;
  FileSet tls_files_;
  FileSet password_files_;
  TlsContext tls_;
  std::shared_ptr<Passwords> passwords_;
};

}  // namespace lagwatch::http
