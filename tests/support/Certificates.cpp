#include "tests/support/Certificates.h"

#include "tests/support/ChildProcess.h"

namespace easy::test {
namespace {

void Issue(const TempDir& folder, const std::string& name, const std::vector<std::string>& options) {
  std::vector<std::string> command = {
      "openssl", "req",        "-x509", "-newkey", "ec",          "-pkeyopt", "ec_paramgen_curve:P-256",
      "-nodes",  "-days",      "2",     "-subj",   "/CN=" + name, "-keyout",  name + ".key",
      "-out",    name + ".crt"};
  command.insert(command.end(), options.begin(), options.end());
  ChildProcess openssl(command, {.directory = folder.Path()});
  if (openssl.Wait() != 0) throw std::runtime_error("openssl made no certificate: " + openssl.Errors());
}

}  // namespace

Certificates::Certificates(const std::string& names) {
  Issue(fFiles, "ca", {});
  Issue(fFiles, "leaf",
        {"-CA", CaFile(), "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE", "-addext",
         "subjectAltName=" + names});
}

std::string Certificates::Yaml() const {
  return "{ca_file: " + CaFile() + ", cert_file: " + CertFile() + ", key_file: " + KeyFile() + "}";
}

}  // namespace easy::test
