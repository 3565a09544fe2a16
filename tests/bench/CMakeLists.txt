find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/BoostRedis\\.cpp$")
add_executable(easy_bench ${sources})
target_link_libraries(easy_bench PRIVATE easy_test_support easy_stub CLI11::CLI11 nlohmann_json::nlohmann_json)
# These are not measured, and take several times as long to compile when optimised.
set_property(SOURCE main.cpp harness/Report.cpp harness/Summary.cpp fleet/Repertoire.cpp
                    workloads/Soak.cpp PROPERTY COMPILE_OPTIONS -O0)
add_dependencies(easy_bench EasyRedisModule streaming_stub)

# The Boost.Redis baseline needs a newer Boost than Debian 12 has.
find_path(EASY_BOOST_INCLUDE_DIR boost/redis/resp3/flat_tree.hpp HINTS ${PROJECT_SOURCE_DIR}/build/boost/include
          DOC "Headers of Boost 1.91 or later")
if(EASY_BOOST_INCLUDE_DIR AND EXISTS ${EASY_BOOST_INCLUDE_DIR}/boost/redis)
  target_sources(easy_bench PRIVATE baselines/BoostRedis.cpp)
  target_compile_definitions(easy_bench PRIVATE EASY_HAS_BOOST_REDIS)
  target_include_directories(easy_bench SYSTEM PRIVATE ${EASY_BOOST_INCLUDE_DIR})
  target_link_libraries(easy_bench PRIVATE OpenSSL::SSL)
endif()
