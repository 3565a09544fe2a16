# libFuzzer comes with clang. To run a target below, here "framer", under ASan and UBSan:
#   cmake --preset asan -B build/fuzz -DCMAKE_CXX_COMPILER=clang++
#   cmake --build build/fuzz --target framer_fuzzer
#   build/fuzz/bin/framer_fuzzer -dict=tests/fuzz/framer.dict -max_total_time=600
# settings_fuzzer gets further from a copy of the YAML files in conf: name that folder as its last argument.
function(easy_fuzzer name source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "PARSERS;LIBRARIES")
  list(TRANSFORM arg_PARSERS PREPEND ${PROJECT_SOURCE_DIR}/)
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    # The parsers are compiled again here, so that only this target is instrumented.
    add_executable(${name} EXCLUDE_FROM_ALL ${source} ${arg_PARSERS})
    target_compile_options(${name} PRIVATE -O1 -fsanitize=fuzzer)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    # Any other compiler only keeps it building.
    add_library(${name} OBJECT ${source})
    target_compile_options(${name} PRIVATE -O0)
  endif()
  target_link_libraries(${name} PRIVATE easy_os easy_abi ${arg_LIBRARIES})
endfunction()

easy_fuzzer(framer_fuzzer FramerFuzzer.cpp
            PARSERS os/Base64.cpp streaming_stub/host/Framer.cpp streaming_stub/device_link/Message.cpp
                    streaming_stub/device_link/TextRepair.cpp streaming_stub/api/Json.cpp)
easy_fuzzer(rtsp_fuzzer RtspFuzzer.cpp
            PARSERS os/Url.cpp streaming_stub/host/Framer.cpp
                    streaming_stub/video/RtspReply.cpp streaming_stub/video/StableUrl.cpp)
easy_fuzzer(reply_fuzzer ReplyFuzzer.cpp PARSERS module/redis/ReplyReader.cpp module/redis/Refusal.cpp
            LIBRARIES PkgConfig::hiredis)
easy_fuzzer(token_fuzzer TokenFuzzer.cpp PARSERS module/roles/viewing/Token.cpp LIBRARIES jwt)
easy_fuzzer(settings_fuzzer SettingsFuzzer.cpp
            PARSERS os/Config.cpp os/ConfigText.cpp os/Endpoint.cpp os/YamlTree.cpp module/core/Cameras.cpp
                    module/core/OpeningHours.cpp module/core/Settings.cpp module/redis/RedisUrl.cpp
                    module/redis/TlsClient.cpp streaming_stub/host/Address.cpp streaming_stub/host/Settings.cpp
                    streaming_stub/video/VideoSettings.cpp
            LIBRARIES easy_task ${CCTZ_LIBRARY})
