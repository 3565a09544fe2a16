#pragma once

#include <tsl/robin_map.h>

#include <memory>
#include <vector>

#include "module/redis/Router.h"

namespace easy {

// Sends the requests for one script that wait together, and may share keys, as one script call.
// The script gives an array with a result for each item, so one bad key fails alone; or a text with a
// line for each, which costs Redis less. Any other reply goes to every item. While Redis has a whole batch
// still to answer, the next waits a moment to fill up. Event thread only.
class Batcher {
 public:
  // What a script is given: for a whole batch first, then for each item in turn.
  struct Input {
    // For arguments that hold for the following items too: each costs Redis a seventh of a microsecond.
    // Tells whether they were added.
    bool AddIfChanged(const Args& terms) {
      if (terms.Bytes() == lastTerms.Bytes()) return false;
      lastTerms = terms;
      args.Add(terms);
      return true;
    }

    Args keys;
    Args args;
    Args lastTerms;
  };
  // Adds the part for a whole batch, just before it is sent.
  using Preamble = std::function<void(Input&)>;

  static Preamble Always(Args args) {
    return [args = std::move(args)](Input& input) { input.args.Add(args); };
  }

  Batcher(Router& router, std::initializer_list<std::string_view> source, Preamble preamble = nullptr,
          bool repeatable = true);

  // Begins an item in the slot of `key`. Add its keys and arguments to the result at once.
  // `done` runs exactly once, by the deadline, never before this returns.
  Input& Join(std::string_view key, TimePoint deadline, ReplyCallback done);

  // The script gives this many values for each item, in one flat array, which costs Redis less than
  // an array each. An item still sees its own as an array.
  void SetWidth(size_t width) { fWidth = width; }
  // Each batch writes, and its results count only once a replica has confirmed that.
  void NeedReplica() { fNeedsReplica = true; }
  // `listener` gets each batch's whole reply before its items do.
  void OnEachBatch(ReplyCallback listener) { fListener = std::move(listener); }

 private:
  struct Batch {
    Input input;
    TimePoint earliest;
    TimePoint latest;
    std::vector<ReplyCallback> items;
  };

  size_t MostItems() const;
  bool HasRoom(const Batch& batch, TimePoint deadline) const;
  bool ShouldHold() const;
  void Send(Slot slot, Batch batch);
  void Distribute(const std::vector<ReplyCallback>& items, const Result<Reply>& result);
  static void DistributeLines(const std::vector<ReplyCallback>& items, std::string_view lines);
  TimePoint Flush();

  Router& fRouter;
  const Script fScript;
  const Preamble fPreamble;
  const bool fRepeatable;
  size_t fWidth = 1;
  bool fNeedsReplica = false;
  ReplyCallback fListener;
  tsl::robin_map<Slot, size_t> fOpenAt;  // where in fOpen
  std::vector<std::pair<Slot, Batch>> fOpen;
  size_t fUnderWay = 0;  // items
  Slot fLastSlot = 0;
  TimePoint fHeldUntil = TimePoint::max();
  FunctionTask fFlusher;
};

}  // namespace easy
