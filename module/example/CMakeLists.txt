cmake_minimum_required(VERSION 3.16)
project(host LANGUAGES C)

find_package(EasyRedisModule 0.1 REQUIRED)

add_executable(host host.c)
target_link_libraries(host PRIVATE EasyRedisModule::Headers)
target_compile_definitions(host PRIVATE MODULE_PATH="${EasyRedisModule_PATH}")
