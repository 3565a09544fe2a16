#pragma once

#include "module/roles/records/Switches.h"

namespace easy {

// Which media nodes an operator has taken out of placement.
class Drains : public Switches {
 public:
  explicit Drains(Services& services) : Switches(services, services.keys.Drains(), "drains", kLasting) {}

  bool IsDraining(std::string_view node) const { return IsOn(node); }
};

}  // namespace easy
