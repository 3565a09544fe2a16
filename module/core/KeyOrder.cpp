#include "module/core/KeyOrder.h"

namespace easy {

bool KeyOrder::Turn::Admit(const Call& call) {
  if (running > 0 && (isWrite || call.fWrites)) return false;
  ++running;
  isWrite = call.fWrites;
  return true;
}

bool KeyOrder::Enter(Call& call) {
  if (call.fKey.empty()) return true;
  Turn& turn = fTurns[call.fKeyHash];
  if ((!turn.waiting || turn.waiting->GetLength() == 0) && turn.Admit(call)) return true;
  if (!turn.waiting) turn.waiting = std::make_unique<OSQueue<Call>>();
  turn.waiting->EnQueue(call.fElem);
  return false;
}

void KeyOrder::Leave(const Call& call, OSQueue<Call>& ready) {
  if (call.fKey.empty()) return;
  const auto entry = fTurns.find(call.fKeyHash);
  Turn& turn = entry.value();
  --turn.running;
  while (turn.waiting && turn.waiting->GetLength() > 0 && turn.Admit(*turn.waiting->GetHead())) {
    ready.EnQueue(turn.waiting->GetHead()->fElem);
  }
  if (turn.running == 0) fTurns.erase(entry);
}

}  // namespace easy
