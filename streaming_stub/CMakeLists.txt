find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)

easy_layer(easy_stub . easy_abi easy_task nlohmann_json::nlohmann_json spdlog::spdlog ${CMAKE_DL_LIBS})
target_link_libraries(easy_stub PRIVATE PkgConfig::prometheus)
target_compile_definitions(easy_stub PUBLIC EASY_STUB_VERSION="${PROJECT_VERSION}"
                           PRIVATE EASY_MODULE_DIR="${EASY_MODULE_DIR}")

# Each file of the dashboard's page becomes an item of kDashboardFiles in DashboardFiles.h.
file(GLOB page CONFIGURE_DEPENDS dashboard/page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
foreach(file ${page})
  cmake_path(GET file FILENAME name)
  file(READ ${file} text)
  string(APPEND files "{\"${name}\", R\"page(${text})page\"},\n")
endforeach()
configure_file(dashboard/DashboardFiles.h.in generated/DashboardFiles.h @ONLY)
set_property(SOURCE dashboard/Dashboard.cpp PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)

add_executable(streaming_stub main.cpp)
target_link_libraries(streaming_stub PRIVATE easy_stub CLI11::CLI11)
# Loaded at run time, never linked.
add_dependencies(streaming_stub EasyRedisModule)

add_custom_target(role_reference streaming_stub roles >${PROJECT_SOURCE_DIR}/docs/roles.md)

add_subdirectory(package)
