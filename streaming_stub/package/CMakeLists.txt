# What an operator installs, and the Debian package of everything.
install(TARGETS streaming_stub DESTINATION bin)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/conf/ DESTINATION share/easyredis/conf
        FILES_MATCHING PATTERN "*.yaml" PATTERN "*.yml" PATTERN "*.conf" PATTERN state EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/easyredismodule)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md DESTINATION share/doc/easyredismodule)
file(CREATE_LINK ../../easyredis/conf ${CMAKE_CURRENT_BINARY_DIR}/conf SYMBOLIC) # for the manual's links
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/conf DESTINATION share/doc/easyredismodule)

# These name paths of the system, so a plain `cmake --install` leaves them out.
install(FILES streaming_stub.service DESTINATION lib/systemd/system COMPONENT service EXCLUDE_FROM_ALL)
install(FILES streaming_stub.yaml DESTINATION /etc/streaming_stub COMPONENT service EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} ${PROJECT_NAME} ALL /
                                 ${PROJECT_BINARY_DIR} ${PROJECT_NAME} service /)
set(CPACK_PACKAGE_CONTACT "EasyRedisModule maintainers")
set(CPACK_PACKAGE_DESCRIPTION "The plugin and its headers, and streaming_stub, a service that offers it over HTTP
and takes the place of EasyCMS for cameras, NVRs and apps.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                                WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION video)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, init-system-helpers, redis-server | valkey-server, tzdata")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
