# libslotlight, shared and static, with its headers, its pkg-config file and its CMake package.
include(CMakePackageConfigHelpers)

add_library(slotlight_objects OBJECT ${library_sources})
set_target_properties(slotlight_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                   C_VISIBILITY_PRESET default)
target_compile_options(slotlight_objects PRIVATE -fno-semantic-interposition)

foreach(kind shared static)
  string(TOUPPER ${kind} type)
  add_library(slotlight_${kind} ${type} $<TARGET_OBJECTS:slotlight_objects>)
  set_target_properties(slotlight_${kind} PROPERTIES OUTPUT_NAME slotlight EXPORT_NAME ${kind})
  target_include_directories(slotlight_${kind}
                             INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(slotlight_${kind} PRIVATE m pthread ${CMAKE_DL_LIBS})
endforeach()
set_target_properties(slotlight_shared PROPERTIES SOVERSION 1)
# It is never unloaded, as libc holds its handlers.
target_link_options(slotlight_shared PRIVATE -Wl,-z,nodelete
                    -Wl,--version-script=${CMAKE_CURRENT_LIST_DIR}/libslotlight.map)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/slotlight)
install(TARGETS slotlight_shared slotlight_static EXPORT slotlight)
install(EXPORT slotlight NAMESPACE slotlight:: FILE slotlight-config.cmake DESTINATION ${package})
write_basic_package_version_file(slotlight-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_BINARY_DIR}/slotlight-config-version.cmake DESTINATION ${package})
install(DIRECTORY include/slotlight TYPE INCLUDE)

file(RELATIVE_PATH prefix_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(cmake/slotlight.pc.in slotlight.pc @ONLY)
install(FILES ${CMAKE_BINARY_DIR}/slotlight.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
