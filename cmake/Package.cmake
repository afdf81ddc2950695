# `cpack` makes a .deb and a tarball. With FR_STATIC they hold a program that needs no shared library.

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_FILE_NAME "flamereport-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The flamereport maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Turns perf, heaptrack, V8, pprof and other captures into one HTML or SVG
flame graph, and names the functions that changed between two builds.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "linux-perf | linux-tools-generic, heaptrack")
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/PreparePackage.cmake")

# The archives whose code ends up in the package, and whose notices must go with it.
set(CPACK_FR_ARCHIVES ${FR_LIBRARIES})
list(FILTER CPACK_FR_ARCHIVES INCLUDE REGEX "\\.a$")
if(FR_STATIC)
  foreach(archive libc.a libgcc.a)
    execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-file-name=${archive}
                    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
    list(APPEND CPACK_FR_ARCHIVES "${path}")
  endforeach()
else()
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()

include(CPack)
