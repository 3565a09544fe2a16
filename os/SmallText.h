#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>

namespace easy {

// A text that never changes and takes one word where a std::string takes four, for what is kept by the
// million.
class SmallText {
 public:
  SmallText() = default;
  explicit SmallText(std::string_view text) : fBytes(new char[sizeof(Size) + text.size()]) {
    const auto size = static_cast<Size>(text.size());
    std::memcpy(fBytes.get(), &size, sizeof size);
    text.copy(fBytes.get() + sizeof size, size);
  }

  operator std::string_view() const {
    if (!fBytes) return {};
    Size size = 0;
    std::memcpy(&size, fBytes.get(), sizeof size);
    return {fBytes.get() + sizeof size, size};
  }

 private:
  using Size = uint32_t;

  std::unique_ptr<char[]> fBytes;  // the size, and then the text
};

}  // namespace easy
