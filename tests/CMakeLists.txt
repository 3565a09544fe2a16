find_package(GTest REQUIRED)
include(GoogleTest)

# Real servers and the loaded module, for tests and benchmarks alike.
easy_layer(easy_test_support support easy_os easy_abi PkgConfig::hiredis ${CMAKE_DL_LIBS})
set_property(SOURCE support/Paths.cpp PROPERTY COMPILE_DEFINITIONS EASY_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
             EASY_BUILD_DIR="${PROJECT_BINARY_DIR}" EASY_MODULE_DIR="${EASY_MODULE_DIR}")

# easy_test(name folder [LABEL label] libraries...): one executable of every source under `folder`.
# Each test runs as a process of its own. Suites named Slow* get the label `slow` in place of `label`.
# The label `sanitize` marks what is worth running in the asan and tsan presets; `sanitized_tests` builds it.
add_custom_target(sanitized_tests)
function(easy_test name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" LABEL "")
  if(NOT arg_LABEL)
    set(arg_LABEL quick)
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT EASY_TESTS)
    return()
  endif()
  add_executable(${name} ${sources})
  # Tests mostly wait, and optimising their assertions would triple the time to compile them.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE easy_test_support GTest::gmock GTest::gtest_main ${arg_UNPARSED_ARGUMENTS})
  add_dependencies(${name} EasyRedisModule)
  if(arg_LABEL STREQUAL sanitize)
    add_dependencies(sanitized_tests ${name})
  endif()
  set(discovery DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT 240)
  gtest_discover_tests(${name} TEST_FILTER "-Slow*" ${discovery} LABELS ${arg_LABEL})
  gtest_discover_tests(${name} TEST_FILTER "Slow*-SlowDashboard*" ${discovery} LABELS slow)
  # A browser keeps a core busy, unlike the others, so they take turns.
  gtest_discover_tests(${name} TEST_FILTER "SlowDashboard*" ${discovery} LABELS slow RESOURCE_LOCK browser)
endfunction()

easy_test(unit_tests unit LABEL sanitize easy_roles)
easy_test(integration_tests integration LABEL sanitize)
easy_test(fault_tests faults LABEL slow)

if(EASY_TESTS)
  add_subdirectory(stub)
  add_subdirectory(fuzz)
  add_subdirectory(package)
endif()
if(EASY_BENCHMARKS)
  add_subdirectory(bench)
endif()
