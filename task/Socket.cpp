#include "task/Socket.h"

#include <event2/event.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <cerrno>

#include "os/Text.h"
#include "task/EventThread.h"

namespace easy {
namespace {

// An output buffer that grew past this is given back once it is empty.
constexpr size_t kKeptOutputBytes = size_t{64} * 1024;

Status SystemFailure() { return {Status::kFailed, ErrnoText(errno)}; }
Status Closed() { return {Status::kFailed, "Connection closed by peer"}; }

void SignalTask(int /*descriptor*/, short what, void* task) {
  static_cast<Task*>(task)->Signal((what & EV_READ) != 0 ? Task::kReadEvent : Task::kWriteEvent);
}

}  // namespace

void TlsDeleter::operator()(ssl_st* session) const { SSL_free(session); }

Socket::Socket(Task& task, FileDescriptor descriptor, TlsSession tls)
    : fTask(task),
      fDescriptor(std::move(descriptor)),
      fTls(std::move(tls)),
      fReadable(event_new(task.Thread().Base(), fDescriptor.Get(), EV_READ | EV_PERSIST, SignalTask, &task)),
      fWritable(event_new(task.Thread().Base(), fDescriptor.Get(), EV_WRITE, SignalTask, &task)) {
  const int on = 1;
  setsockopt(fDescriptor.Get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);  // unix sockets refuse it
  if (fTls) {
    SSL_set_fd(fTls.get(), fDescriptor.Get());
    SSL_set_mode(fTls.get(), SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  }
  event_add(fReadable.get(), nullptr);
}

Result<std::unique_ptr<Socket>> Socket::Connect(Task& task, const SocketAddress& address, TlsSession tls) {
  FileDescriptor descriptor(socket(address.storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!descriptor.IsOpen()) return SystemFailure();
  const auto* peer = reinterpret_cast<const sockaddr*>(&address.storage);
  if (connect(descriptor.Get(), peer, address.size) != 0 && errno != EINPROGRESS) return SystemFailure();
  return std::make_unique<Socket>(task, std::move(descriptor), std::move(tls));
}

Result<std::string_view> Socket::Read(std::span<char> buffer) {
  if (fTls) {
    size_t size = 0;
    ERR_clear_error();
    const int result = SSL_read_ex(fTls.get(), buffer.data(), buffer.size(), &size);
    if (Status failure = result == 1 ? Status() : TlsFailure(result); !failure.Ok()) return failure;
    if (SSL_pending(fTls.get()) > 0) fTask.Signal(Task::kReadEvent);
    return std::string_view(buffer.data(), size);
  }
  const ssize_t size = recv(fDescriptor.Get(), buffer.data(), buffer.size(), 0);
  if (size > 0) return std::string_view(buffer.data(), size);
  if (size == 0) return Closed();
  if (errno != EAGAIN) return SystemFailure();
  return std::string_view();
}

void Socket::WatchReads(bool on) {
  if (on) {
    event_add(fReadable.get(), nullptr);
  } else {
    event_del(fReadable.get());
  }
}

Status Socket::Flush() {
  while (Unsent() > 0) {
    const Result<size_t> sent = Send(std::string_view(fOutput).substr(fSent));
    if (!sent.Ok()) return sent.GetStatus();
    if (*sent == 0) break;
    fSent += *sent;
  }
  if (fSent >= Unsent()) fOutput.erase(0, std::exchange(fSent, 0));
  if (fOutput.empty() && fOutput.capacity() > kKeptOutputBytes) fOutput.shrink_to_fit();
  return {};
}

bool Socket::IsConnected() const {
  sockaddr_storage peer{};
  socklen_t size = sizeof peer;
  return getpeername(fDescriptor.Get(), reinterpret_cast<sockaddr*>(&peer), &size) == 0;
}

bool Socket::AwaitsTls() const { return fTls && SSL_get0_peer_certificate(fTls.get()) == nullptr; }

// Gives 0 when the stream takes nothing now; the task hears when it does.
Result<size_t> Socket::Send(std::string_view bytes) {
  size_t size = 0;
  if (fTls) {
    ERR_clear_error();
    const int result = SSL_write_ex(fTls.get(), bytes.data(), bytes.size(), &size);
    if (Status failure = result == 1 ? Status() : TlsFailure(result); !failure.Ok()) return failure;
    return size;
  }
  const ssize_t sent = send(fDescriptor.Get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  if (sent >= 0) return static_cast<size_t>(sent);
  if (errno != EAGAIN) return SystemFailure();
  event_add(fWritable.get(), nullptr);
  return size;
}

// Success when TLS only has to wait.
Status Socket::TlsFailure(int result) {
  switch (SSL_get_error(fTls.get(), result)) {
    case SSL_ERROR_WANT_WRITE:
      event_add(fWritable.get(), nullptr);
      return {};
    case SSL_ERROR_WANT_READ:
      return {};
    case SSL_ERROR_ZERO_RETURN:
      return Closed();
    case SSL_ERROR_SYSCALL:
      return errno != 0 ? SystemFailure() : Closed();
    default:
      break;
  }
  if (const long verdict = SSL_get_verify_result(fTls.get()); verdict != X509_V_OK) {
    return {Status::kInvalid,
            std::string("its TLS certificate is not trusted: ") + X509_verify_cert_error_string(verdict)};
  }
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  return {Status::kFailed, std::string("TLS failed: ") + (reason != nullptr ? reason : "no reason given")};
}

}  // namespace easy
