// OpenSSL, Cyrus SASL and Kerberos look for their files under the prefix they were built for, which
// is wrong once they are bundled. Before main() runs, variables that the user left unset are
// pointed at the system's trust store and at the plug-ins beside the SASL library.
#pragma once

#include <string>

namespace lagwatch::kafka {

// Empty if it is not set. Without the line ending that a Secret made with echo leaves on it.
std::string Variable(const char* name);

// Each is empty if it does not exist.
struct SystemTrust {
  std::string file;         // SSL_CERT_FILE
  std::string directories;  // SSL_CERT_DIR, separated by colons.
};

SystemTrust FindSystemTrust();

// Kerberos has one configuration for the process. It merges the files of all clusters, and where
// they disagree the file given last wins. Safe from any thread.
void UseKerberosConfig(const std::string& path);

}  // namespace lagwatch::kafka
