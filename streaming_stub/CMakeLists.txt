find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)

easy_layer(easy_stub . easy_abi easy_task nlohmann_json::nlohmann_json spdlog::spdlog ${CMAKE_DL_LIBS})
target_link_libraries(easy_stub PRIVATE PkgConfig::prometheus)
target_compile_definitions(easy_stub PUBLIC EASY_STUB_VERSION="${PROJECT_VERSION}"
                           PRIVATE EASY_MODULE_DIR="${EASY_MODULE_DIR}")

add_executable(streaming_stub main.cpp)
target_link_libraries(streaming_stub PRIVATE easy_stub CLI11::CLI11)
# Loaded at run time, never linked.
add_dependencies(streaming_stub EasyRedisModule)

add_custom_target(role_reference streaming_stub roles >${PROJECT_SOURCE_DIR}/docs/roles.md)

add_subdirectory(package)
