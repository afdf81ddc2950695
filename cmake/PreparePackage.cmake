# CPack runs this between installing into its staging directory and packing that.

set(share "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share")

execute_process(COMMAND "${CMAKE_CURRENT_LIST_DIR}/../scripts/notices" ${CPACK_FR_ARCHIVES}
                OUTPUT_FILE "${share}/doc/flamereport/THIRD-PARTY-NOTICES" COMMAND_ERROR_IS_FATAL ANY)

# Under /usr, Debian's zsh looks only in vendor-completions, and manual pages are compressed.
if(CPACK_GENERATOR STREQUAL "DEB" AND EXISTS "${share}/man")
  file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
  execute_process(COMMAND gzip -9n "${share}/man/man1/flamereport.1" COMMAND_ERROR_IS_FATAL ANY)
endif()
