add_library(easy_abi INTERFACE)
target_include_directories(easy_abi INTERFACE include)

# Each name.lua becomes lua::name in LuaScripts.h.
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS roles/*.lua)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
foreach(script ${scripts})
  cmake_path(GET script STEM name)
  file(READ ${script} source)
  string(APPEND definitions "inline constexpr char ${name}[] = R\"lua(${source})lua\";\n")
endforeach()
file(CONFIGURE OUTPUT generated/LuaScripts.h @ONLY
     CONTENT "#pragma once\nnamespace easy::lua {\n@definitions@}\n")

pkg_check_modules(jwt REQUIRED IMPORTED_TARGET libjwt)
find_library(CCTZ_LIBRARY cctz REQUIRED)
easy_layer(easy_redis redis easy_task PkgConfig::hiredis)
easy_layer(easy_core core easy_redis easy_abi tsl::robin_map ${CCTZ_LIBRARY})
easy_layer(easy_roles roles easy_core)
target_link_libraries(easy_roles PRIVATE PkgConfig::jwt)
target_link_libraries(easy_roles PUBLIC SQLiteCpp)
target_include_directories(easy_roles PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/generated)

# It is never unmapped, as a name lookup may still be running in it, and it shows one symbol.
add_library(EasyRedisModule MODULE EasyRedisModule.cpp Instance.cpp)
set_target_properties(EasyRedisModule PROPERTIES PREFIX "")
target_compile_definitions(EasyRedisModule PRIVATE EASY_VERSION="${PROJECT_VERSION}")
target_link_libraries(EasyRedisModule PRIVATE easy_roles)
target_link_options(EasyRedisModule PRIVATE LINKER:-z,nodelete
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

add_subdirectory(package)
