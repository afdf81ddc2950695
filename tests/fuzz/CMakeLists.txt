# One program holds every target, and --target=NAME picks one. `run` builds and drives it.
file(GLOB fuzz_sources CONFIGURE_DEPENDS *.c)
add_executable(fuzz ${fuzz_sources})
target_link_libraries(fuzz PRIVATE flamereport_internal)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
set_source_files_properties(${fuzz_sources} PROPERTIES COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
