# libFuzzer comes with clang. To fuzz the device link's framer and message parser, or with "rtsp" the RTSP parser:
#   cmake --preset asan -B build/fuzz -DCMAKE_CXX_COMPILER=clang++
#   cmake --build build/fuzz --target framer_fuzzer
#   build/fuzz/bin/framer_fuzzer -dict=tests/fuzz/framer.dict -max_total_time=300
function(easy_fuzzer name source)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/streaming_stub/ OUTPUT_VARIABLE parsers)
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    # The parsers are compiled again here, so that only this target is instrumented.
    add_executable(${name} EXCLUDE_FROM_ALL ${source} ${parsers})
    target_compile_options(${name} PRIVATE -O1 -fsanitize=fuzzer)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    # Any other compiler only keeps it building.
    add_library(${name} OBJECT ${source})
    target_compile_options(${name} PRIVATE -O0)
  endif()
  target_link_libraries(${name} PRIVATE easy_os PkgConfig::libevent)
endfunction()

easy_fuzzer(framer_fuzzer FramerFuzzer.cpp host/Framer.cpp device_link/Message.cpp device_link/TextRepair.cpp
            api/Json.cpp)
easy_fuzzer(rtsp_fuzzer RtspFuzzer.cpp host/Framer.cpp api/Url.cpp video/StableUrl.cpp video/RtspReply.cpp)
