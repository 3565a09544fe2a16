find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)

easy_layer(easy_stub . easy_abi easy_task nlohmann_json::nlohmann_json spdlog::spdlog ${CMAKE_DL_LIBS})
target_compile_definitions(easy_stub PUBLIC EASY_STUB_VERSION="${PROJECT_VERSION}"
                           PRIVATE EASY_MODULE_DIR="${EASY_MODULE_DIR}")

add_executable(streaming_stub main.cpp)
target_link_libraries(streaming_stub PRIVATE easy_stub CLI11::CLI11)
# Loaded at run time, never linked.
add_dependencies(streaming_stub EasyRedisModule)

install(TARGETS streaming_stub DESTINATION bin)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/conf/ DESTINATION ${CMAKE_INSTALL_DATADIR}/easyredis/conf
        FILES_MATCHING PATTERN "*.yaml" PATTERN "*.conf" PATTERN state EXCLUDE)
