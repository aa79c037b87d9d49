// The environment variables that logins depend on.
//
// OpenSSL, Cyrus SASL and Kerberos look for their files under the prefix they were built for, which
// is wrong once they are bundled. So before main() runs, variables that the user left unset are
// pointed at the system's trust store and at the plug-ins beside the SASL library.
#pragma once

#include <string>

namespace lagwatch::kafka {

// A variable's value; empty if it is not set. It drops a final line ending, such as a Kubernetes
// Secret made with echo has.
std::string Variable(const char* name);

// The system's trust store. Each is empty if it does not exist.
struct SystemTrust {
  std::string file;         // SSL_CERT_FILE
  std::string directories;  // SSL_CERT_DIR, separated by colons.
};

SystemTrust FindSystemTrust();

// Adds a krb5.conf, or the system's for an empty `path`. Kerberos has one configuration for the
// process, so it merges the files of all clusters. Where they disagree, the file given last wins.
// Safe from any thread.
void UseKerberosConfig(const std::string& path);

}  // namespace lagwatch::kafka
