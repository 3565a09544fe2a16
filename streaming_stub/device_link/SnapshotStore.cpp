#include "streaming_stub/device_link/SnapshotStore.h"

#include <fmt/format.h>
#include <openssl/sha.h>

#include <filesystem>

#include "os/Base64.h"
#include "streaming_stub/host/Log.h"

namespace easy::stub {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr size_t kMaxQueuedBytes = size_t{64} << 20;
constexpr auto kKeptFor = 24h;
constexpr auto kSweepEvery = 1h;

}  // namespace

SnapshotStore::SnapshotStore(std::string folder)
    : fFolder(std::move(folder)), fSweeper(fDisk, [this] { return Sweep(); }) {
  fSweeper.Wake();
  fDisk.Start("snapshots");
}

SnapshotStore::~SnapshotStore() { fDisk.Stop(); }

void SnapshotStore::Save(std::string_view serial, int64_t channel, std::string base64, Done done) {
  if (fQueuedBytes + base64.size() > kMaxQueuedBytes) {
    return done(Status(Status::kExhausted, "snapshots come faster than the disk takes them"));
  }
  fQueuedBytes += base64.size();
  fDisk.Post([this, path = PathOf(serial, channel), base64 = std::move(base64), done = std::move(done)] {
    const Status written = Write(path, base64);
    fQueuedBytes -= base64.size();
    done(written.Ok() ? Result<std::string>("") : written);
  });
}

void SnapshotStore::Load(std::string_view serial, int64_t channel, Done done) {
  fDisk.Post(
      [path = PathOf(serial, channel), done = std::move(done)] { done(ReadFile(path, kMaxSnapshotBytes)); });
}

std::string SnapshotStore::PathOf(std::string_view serial, int64_t channel) const {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(serial.data()), serial.size(), digest.data());
  return fmt::format("{}/{:02x}_{}.jpg", fFolder, fmt::join(digest, ""), channel);
}

Status SnapshotStore::Write(const std::string& path, std::string_view base64) const {
  const std::optional<std::string> picture = DecodeBase64(base64);
  if (!picture) return {Status::kInvalid, "the image is not base64"};
  if (picture->empty()) return {Status::kInvalid, "the image is empty"};
  if (picture->size() > kMaxSnapshotBytes) {
    return {Status::kTooLarge,
            fmt::format("the image is larger than the limit of {} bytes", kMaxSnapshotBytes)};
  }
  Status written = MakePrivateFolder(fFolder);
  if (written.Ok()) written = WriteFileAtomically(path, *picture, Durability::kFleeting);
  if (written.Ok()) return {};
  LogLine(LogLevel::kWarning, written.Message());
  return {Status::kFailed, "the server cannot store the image"};
}

TimePoint SnapshotStore::Sweep() const {
  const auto oldest = fs::file_time_type::clock::now() - kKeptFor;
  std::error_code listing;
  for (fs::directory_iterator file(fFolder, listing); !listing && file != fs::end(file);
       file.increment(listing)) {
    std::error_code gone;
    if (file->last_write_time(gone) < oldest && !gone) fs::remove(*file, gone);
  }
  return Now() + kSweepEvery;
}

}  // namespace easy::stub
