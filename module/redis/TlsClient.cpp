#include "module/redis/TlsClient.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "os/Text.h"

namespace easy {
namespace {

Status Unusable(std::string_view setting, std::string_view file, std::string_view wanted) {
  const unsigned long error = ERR_get_error();
  const char* reason = ERR_reason_error_string(error);
  ERR_clear_error();
  return {Status::kInvalid,
          fmt::format("{} cannot be used: {} ({}); name {} in PEM form", setting, file,
                      ERR_SYSTEM_ERROR(error) ? ErrnoText(ERR_GET_REASON(error))
                                              : std::string(reason != nullptr ? reason : "unreadable"),
                      wanted)};
}

}  // namespace

Result<TlsClient> TlsClient::Load(const TlsOptions& options) {
  TlsClient client;
  client.fContext.reset(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
  client.fServerName = options.serverName;
  SSL_CTX* context = client.fContext.get();
  if (context == nullptr) throw std::bad_alloc();
  ERR_clear_error();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF);  // replies carry their own lengths
  SSL_CTX_set_verify(context, options.verify ? SSL_VERIFY_PEER : SSL_VERIFY_NONE, nullptr);
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });  // never prompt

  if ((options.caFile.empty()
           ? SSL_CTX_set_default_verify_paths(context)
           : SSL_CTX_load_verify_locations(context, options.caFile.c_str(), nullptr)) != 1) {
    return Unusable("ca_file", options.caFile, "a file of certificates");
  }
  if (options.certFile.empty()) return client;
  if (SSL_CTX_use_certificate_chain_file(context, options.certFile.c_str()) != 1) {
    return Unusable("cert_file", options.certFile, "a certificate");
  }
  const std::string& keyFile = options.keyFile.empty() ? options.certFile : options.keyFile;
  if (SSL_CTX_use_PrivateKey_file(context, keyFile.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    return Unusable("key_file", keyFile, "the certificate's key, without a passphrase,");
  }
  return client;
}

Result<TlsSession> TlsClient::Open(const std::string& host) const {
  const std::string& name = fServerName.empty() ? host : fServerName;
  TlsSession session(SSL_new(fContext.get()));
  if (!session) return Status(Status::kFailed, "there is no memory for TLS");
  const bool isAddress = X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session.get()), name.c_str()) == 1;
  if (!isAddress && (SSL_set1_host(session.get(), name.c_str()) != 1 ||
                     SSL_ctrl(session.get(), SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name,
                              const_cast<char*>(name.c_str())) != 1)) {
    return Status(Status::kFailed, "its name cannot be checked against a certificate");
  }
  SSL_set_connect_state(session.get());
  return session;
}

}  // namespace easy
