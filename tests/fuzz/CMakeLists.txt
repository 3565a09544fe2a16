# libFuzzer comes with clang. To fuzz the device link's framer and message parser:
#   cmake --preset asan -B build/fuzz -DCMAKE_CXX_COMPILER=clang++
#   cmake --build build/fuzz --target framer_fuzzer
#   build/fuzz/bin/framer_fuzzer -dict=tests/fuzz/framer.dict -max_total_time=300
set(stub ${PROJECT_SOURCE_DIR}/streaming_stub)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # The parsers are compiled again here, so that only this target is instrumented.
  add_executable(framer_fuzzer EXCLUDE_FROM_ALL FramerFuzzer.cpp ${stub}/device_link/Framer.cpp
                 ${stub}/device_link/Message.cpp ${stub}/device_link/TextRepair.cpp ${stub}/api/Json.cpp)
  target_compile_options(framer_fuzzer PRIVATE -O1 -fsanitize=fuzzer)
  target_link_options(framer_fuzzer PRIVATE -fsanitize=fuzzer)
else()
  # Any other compiler only keeps it building.
  add_library(framer_fuzzer OBJECT FramerFuzzer.cpp)
  target_compile_options(framer_fuzzer PRIVATE -O0)
endif()
target_link_libraries(framer_fuzzer PRIVATE easy_os)
