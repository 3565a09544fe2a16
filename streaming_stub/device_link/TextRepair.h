#pragma once

#include <string>
#include <string_view>

namespace easy::stub {

// JSON as firmware writes it, with each string that a parser would refuse made good on its own: GB18030
// is converted, a character that was cut short is dropped, and a control character becomes a space.
// What is none of those becomes U+FFFD. Strings that are good stay as they are.
std::string RepairStrings(std::string_view json);

}  // namespace easy::stub
