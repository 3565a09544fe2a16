#include "module/redis/Watcher.h"

#include "module/redis/Refusal.h"

namespace easy {
namespace {

constexpr std::string_view kInvalidations = "__redis__:invalidate";

}  // namespace

Watcher::Watcher(RedisContext& context, Peer peer, const Watchlist& watchlist, RedisObserver& observer,
                 std::function<void()> onState)
    : fWatchlist(watchlist),
      fObserver(observer),
      fOnState(std::move(onState)),
      fHandler(EasyRedisHandler::Start(context, std::move(peer), *this)) {}

void Watcher::OnOpen(EasyRedisHandler& handler) {
  Args track = Args::Of("CLIENT", "TRACKING", "ON", "REDIRECT", handler.GetGreeting().clientId, "BCAST");
  for (const std::string& prefix : fWatchlist.prefixes) track.Add("PREFIX", prefix);
  handler.Send(std::move(track), nullptr);
  // If we may not publish, nor may our peers.
  handler.Send(Args::Of("PUBLISH", fWatchlist.noticeChannel, ""), nullptr);
  handler.Subscribe(kInvalidations, nullptr);
  handler.Subscribe(fWatchlist.noticeChannel, nullptr);
  fRepliesDue = 4;
  fTrouble.clear();
}

void Watcher::OnClosed(EasyRedisHandler& /*handler*/, const std::string& cause, bool /*wasOpen*/) {
  fState = kDown;
  fTrouble = cause;
  fOnState();
}

void Watcher::OnResult(EasyRedisHandler& handler, RequestPointer /*request*/, const Result<Reply>& result) {
  if (!result.Ok()) return handler.Reconnect();
  if (result->IsError()) {
    const Refusal refusal(result->Text());
    if (refusal.kind == Refusal::kNotServing) return handler.Reconnect();
    fTrouble = handler.GetPeer().Describe() + ": " + refusal.message;
  }
  if (--fRepliesDue > 0) return;
  fObserver.OnForgotten();
  fState = fTrouble.empty() ? kTracking : kRefused;
  fOnState();
}

void Watcher::OnMessage(std::string_view channel, Reply message) {
  if (channel != kInvalidations) return message.Text().empty() ? void() : fObserver.OnNotice(message.Text());
  if (!message.IsArray()) return fObserver.OnForgotten();  // a flush
  for (size_t index = 0; index < message.Size(); ++index) fObserver.OnKeyChanged(message[index].Text());
}

}  // namespace easy
