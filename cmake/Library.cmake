# libflamereport, shared and static. Both show a user's linker the public API and nothing else.

include(CMakePackageConfigHelpers)

add_library(flamereport_shared SHARED $<TARGET_OBJECTS:flamereport_objects>)
target_link_options(flamereport_shared PRIVATE "LINKER:--exclude-libs,ALL" "LINKER:--no-undefined")
set_target_properties(flamereport_shared PROPERTIES EXPORT_NAME flamereport VERSION ${PROJECT_VERSION} SOVERSION 0)

# Hidden visibility means nothing between an archive's members, so they become one, with hidden names local.
set(merged "${PROJECT_BINARY_DIR}/flamereport.o")
add_custom_command(
  OUTPUT "${merged}"
  COMMAND "${CMAKE_LINKER}" -r -o "${merged}" --whole-archive $<TARGET_FILE:flamereport_internal>
  COMMAND "${CMAKE_OBJCOPY}" --localize-hidden "${merged}"
  DEPENDS flamereport_internal
  VERBATIM)
add_library(flamereport_static STATIC "${merged}")
set_target_properties(flamereport_static PROPERTIES EXPORT_NAME static)

foreach(library flamereport_shared flamereport_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME flamereport LINKER_LANGUAGE C)
  target_include_directories(${library} INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE ${FR_LIBRARIES})
endforeach()

install(TARGETS flamereport_shared flamereport_static EXPORT flamereport-targets)
install(FILES include/flamereport.h TYPE INCLUDE)

set(package_directory "${CMAKE_INSTALL_LIBDIR}/cmake/flamereport")
write_basic_package_version_file(flamereport-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT flamereport-targets NAMESPACE flamereport:: DESTINATION "${package_directory}")
install(FILES cmake/flamereport-config.cmake "${PROJECT_BINARY_DIR}/flamereport-config-version.cmake"
        DESTINATION "${package_directory}")

file(RELATIVE_PATH FR_PC_INCLUDE "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM FR_LIBRARIES REPLACE "^.*/lib([^/]+)\\.(a|so)$" "\\1" OUTPUT_VARIABLE FR_PC_LIBRARIES)
list(TRANSFORM FR_PC_LIBRARIES REPLACE "Threads::Threads" "pthread")
list(JOIN FR_PC_LIBRARIES " -l" FR_PC_LIBRARIES)
configure_file(cmake/flamereport.pc.in flamereport.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/flamereport.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
