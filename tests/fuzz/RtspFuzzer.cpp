#include <cstdlib>

#include "tests/fuzz/RtspCheck.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (!easy::test::IsSafeAsRtsp({reinterpret_cast<const char*>(data), size})) std::abort();
  return 0;
}
