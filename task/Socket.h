#pragma once

#include <sys/socket.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "os/File.h"
#include "os/Status.h"
#include "task/Task.h"

struct ssl_st;

namespace easy {

struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t size = 0;
};

struct TlsDeleter {
  void operator()(ssl_st* session) const;
};
using TlsSession = std::unique_ptr<ssl_st, TlsDeleter>;

// A non-blocking stream, plain or TLS, that signals its task with kReadEvent and kWriteEvent.
// Flush() writes at once instead of on the loop's next turn, which a lone request would wait for.
// Its task owns it, and only that task's thread may touch it.
class Socket {
 public:
  // Takes over a connected, non-blocking descriptor.
  Socket(Task& task, FileDescriptor descriptor, TlsSession tls = nullptr);

  // Starts to connect. Output may be queued at once; a failure shows in Flush() or Read().
  static Result<std::unique_ptr<Socket>> Connect(Task& task, const SocketAddress& address, TlsSession tls);

  // Gives what has arrived, in `buffer`; empty when that is nothing. The end of the stream is a failure.
  // The task is signalled again as long as there is more.
  Result<std::string_view> Read(std::span<char> buffer);

  // While off, nothing signals kReadEvent, and the peer is held back once the system's buffer is full.
  // Saying the same again costs no system call.
  void WatchReads(bool on);

  // Append to this, then Flush(). What the peer does not take stays, and kWriteEvent follows.
  std::string& Output() { return fOutput; }
  size_t Unsent() const { return fOutput.size() - fSent; }
  Status Flush();

  // Whether the peer has accepted the connection, and whether it has yet to show that it speaks TLS.
  bool IsConnected() const;
  bool AwaitsTls() const;

 private:
  Result<size_t> Send(std::string_view bytes);
  Status TlsFailure(int result);

  Task& fTask;
  FileDescriptor fDescriptor;
  TlsSession fTls;
  EventPointer fReadable;
  EventPointer fWritable;
  std::string fOutput;
  size_t fSent = 0;
};

}  // namespace easy
