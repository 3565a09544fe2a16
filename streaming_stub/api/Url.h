#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>
#include "os/Url.h"

namespace easy::stub {

using NamedTexts = std::vector<std::pair<std::string, std::string>>;

// "a=1&b=x%20y", decoded. A name with no = has an empty value.
NamedTexts ParseQuery(std::string_view query);

}  // namespace easy::stub
