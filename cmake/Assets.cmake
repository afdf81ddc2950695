# Turns templates/ and assets/ into one C file, named in FR_EMBEDDED_SOURCES, whenever one of them changes.

file(GLOB_RECURSE fr_asset_files CONFIGURE_DEPENDS
     "${PROJECT_SOURCE_DIR}/assets/*.js" "${PROJECT_SOURCE_DIR}/assets/*.css" "${PROJECT_SOURCE_DIR}/templates/*")

set(FR_EMBEDDED_SOURCES "${PROJECT_BINARY_DIR}/embedded/assets.c")
add_custom_command(
  OUTPUT "${FR_EMBEDDED_SOURCES}"
  COMMAND "${CMAKE_COMMAND}" "-DENTRY=${PROJECT_SOURCE_DIR}/assets/viewer/main.js"
          "-DOUT=${PROJECT_BINARY_DIR}/embedded/viewer.js" -P "${CMAKE_CURRENT_LIST_DIR}/BundleViewer.cmake"
  COMMAND "${CMAKE_COMMAND}" "-DENTRY=${PROJECT_SOURCE_DIR}/assets/svg.js"
          "-DOUT=${PROJECT_BINARY_DIR}/embedded/svg.js" -P "${CMAKE_CURRENT_LIST_DIR}/BundleViewer.cmake"
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DBUNDLES=${PROJECT_BINARY_DIR}/embedded"
          "-DOUT=${FR_EMBEDDED_SOURCES}" -P "${CMAKE_CURRENT_LIST_DIR}/EmbedAssets.cmake"
  DEPENDS ${fr_asset_files} "${CMAKE_CURRENT_LIST_DIR}/BundleViewer.cmake"
          "${CMAKE_CURRENT_LIST_DIR}/EmbedAssets.cmake"
  COMMENT "Embedding templates and assets"
  VERBATIM)
