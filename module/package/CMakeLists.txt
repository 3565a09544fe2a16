# What the author of a host installs. Its files find each other by relative paths, so the tree may be moved.
include(CMakePackageConfigHelpers)
configure_file(EasyRedisModuleConfig.cmake.in EasyRedisModuleConfig.cmake @ONLY)
write_basic_package_version_file(EasyRedisModuleConfigVersion.cmake COMPATIBILITY SameMajorVersion)
configure_file(easyredismodule.pc.in easyredismodule.pc @ONLY)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME module)
install(TARGETS EasyRedisModule DESTINATION ${EASY_MODULE_DIR})
install(DIRECTORY ../include/ DESTINATION include/easyredis)
install(FILES ../example/host.c ../example/CMakeLists.txt DESTINATION share/easyredis/example)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/EasyRedisModuleConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/EasyRedisModuleConfigVersion.cmake
        DESTINATION lib/cmake/EasyRedisModule)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/easyredismodule.pc DESTINATION lib/pkgconfig)
