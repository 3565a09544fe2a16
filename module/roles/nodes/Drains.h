#pragma once

#include "module/roles/records/Switches.h"

namespace easy {

// Which media nodes an operator has taken out of placement. A lifted drain is kept too, or a control node
// that has been off for long would bring it back.
class Drains : public Switches {
 public:
  explicit Drains(Services& services) : Switches(services, services.keys.Drains(), "drains", kLasting) {}

  bool IsDraining(std::string_view node) const { return IsOn(node); }
};

}  // namespace easy
