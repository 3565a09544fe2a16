#pragma once

#include <string>

#include "tests/support/TempDir.h"

namespace easy::test {

// A new authority, and one certificate from it that serves for servers and for clients.
class Certificates {
 public:
  // `names` is the certificate's subjectAltName.
  explicit Certificates(const std::string& names = "DNS:localhost,IP:127.0.0.1");

  std::string CaFile() const { return fFiles.Path("ca.crt"); }
  std::string CertFile() const { return fFiles.Path("leaf.crt"); }
  std::string KeyFile() const { return fFiles.Path("leaf.key"); }

  // The value of the module's `redis.tls` that trusts the authority and shows the certificate.
  std::string Yaml() const;

 private:
  TempDir fFiles;
};

}  // namespace easy::test
