cmake_minimum_required(VERSION 3.22)
project(EasyRedisModule VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Keeps a streaming server's cameras, streams and viewers in Redis")

option(EASY_TESTS "Build the tests" OFF)
option(EASY_BENCHMARKS "Build the benchmarks" OFF)
option(EASY_WERROR "Treat compiler warnings as errors" OFF)
set(EASY_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree mirrors an installation, so the host finds its module the same way in both.
set(EASY_MODULE_DIR lib/easyredis)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${EASY_MODULE_DIR})

# Designated initialisers leave out optional fields on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers $<$<BOOL:${EASY_WERROR}>:-Werror>)
if(EASY_SANITIZE)
  # The vptr check opens a pipe, and so fails wherever a test uses up the descriptors.
  add_compile_options(-fsanitize=${EASY_SANITIZE} -fno-sanitize=vptr -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${EASY_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(fmt REQUIRED)
find_package(SQLiteCpp REQUIRED)
find_package(tsl-robin-map REQUIRED)
pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET hiredis)
pkg_check_modules(libevent REQUIRED IMPORTED_TARGET libevent)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-cpp)

# A static library of every source file under `folder`, linked to the remaining arguments.
function(easy_layer name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

easy_layer(easy_os os fmt::fmt PkgConfig::libevent PkgConfig::xxhash PkgConfig::yaml OpenSSL::Crypto Threads::Threads)
easy_layer(easy_task task easy_os OpenSSL::SSL)
add_subdirectory(module)
add_subdirectory(streaming_stub)
if(EASY_TESTS OR EASY_BENCHMARKS)
  enable_testing()
  add_subdirectory(tests)
endif()
