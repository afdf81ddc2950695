# The manual page and the completions, filled in from the option table by tools/manual.

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "Building without the manual page and completions: their generator cannot run here")
  return()
endif()

add_executable(manual tools/manual/main.c tools/manual/pages.c tools/manual/completions.c gen/cli/arguments.c)
target_link_libraries(manual PRIVATE flamereport_internal $<$<BOOL:${FR_STATIC}>:-static>)

# This follows SOURCE_DATE_EPOCH.
string(TIMESTAMP FR_MANUAL_DATE "%Y-%m-%d" UTC)

function(fr_generate style name destination)
  set(template "${PROJECT_BINARY_DIR}/generated/template.${style}")
  set(output "${PROJECT_BINARY_DIR}/generated/${name}")
  configure_file(tools/manual/flamereport.${style} "${template}" @ONLY)
  add_custom_command(OUTPUT "${output}" COMMAND manual ${style} "${template}" "${output}"
                     DEPENDS manual "${template}" VERBATIM)
  add_custom_target(manual_${style} ALL DEPENDS "${output}")
  install(FILES "${output}" DESTINATION "${destination}")
endfunction()

fr_generate(man flamereport.1 "${CMAKE_INSTALL_MANDIR}/man1")
fr_generate(bash flamereport "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
fr_generate(zsh _flamereport "${CMAKE_INSTALL_DATADIR}/zsh/site-functions")

add_custom_target(update-docs COMMAND manual markdown docs/command.md docs/command.md
                  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" VERBATIM)
