# Writes the texts that gen/write/assets.h declares as C string literals.
#
#   cmake -DROOT=project -DBUNDLES=folder-with-viewer.js-and-svg.js -DOUT=assets.c -P EmbedAssets.cmake

cmake_minimum_required(VERSION 3.18)

set(source "/* Written by cmake/EmbedAssets.cmake. */\n#include \"write/assets.h\"\n")

function(embed name text)
  string(REPLACE "\\" "\\\\" text "${text}")
  string(REPLACE "\"" "\\\"" text "${text}")
  string(REPLACE "?" "\\?" text "${text}") # or "??=" would be a trigraph
  string(REPLACE "\n" "\\n\"\n\"" text "${text}")
  string(APPEND source "\nstatic const char ${name}[] =\n\"${text}\";\n"
                       "const fr_str fr_asset_${name} = {${name}, sizeof ${name} - 1};\n")
  set(source "${source}" PARENT_SCOPE)
endfunction()

function(embed_files name)
  foreach(path IN LISTS ARGN)
    file(READ "${path}" text)
    string(REPLACE "\r" "" text "${text}")
    string(APPEND joined "${text}")
  endforeach()
  embed(${name} "${joined}")
  set(source "${source}" PARENT_SCOPE)
endfunction()

# A Content-Security-Policy wants the hash in base64, and CMake gives it in hexadecimal.
function(policy_hash out text)
  set(alphabet "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")
  string(SHA256 hex "${text}")
  set(digits "")
  foreach(start RANGE 0 63 3)
    string(SUBSTRING "${hex}00" ${start} 3 twelve_bits)
    foreach(shift 6 0)
      math(EXPR position "(0x${twelve_bits} >> ${shift}) & 63")
      string(SUBSTRING "${alphabet}" ${position} 1 digit)
      string(APPEND digits "${digit}")
    endforeach()
  endforeach()
  string(SUBSTRING "${digits}" 0 43 digits)
  set(${out} "sha256-${digits}=" PARENT_SCOPE)
endfunction()

set(viewer_styles base summary charts workspace table panels narrow) # in the order of the cascade
list(TRANSFORM viewer_styles REPLACE ".+" "${ROOT}/assets/viewer/css/\\0.css")

embed_files(html_template "${ROOT}/templates/report.html")
embed_files(html_style "${ROOT}/assets/static.css" ${viewer_styles})
embed_files(svg_template "${ROOT}/templates/graph.svg")
embed_files(svg_script "${BUNDLES}/svg.js")
embed_files(trend_template "${ROOT}/templates/trend.html")
embed_files(trend_style "${ROOT}/assets/static.css" "${ROOT}/assets/trend.css")
embed_files(node_preload "${ROOT}/assets/bench/node-preload.js")
embed_files(viewer_script "${BUNDLES}/viewer.js")

file(READ "${BUNDLES}/viewer.js" viewer)
policy_hash(hash "${viewer}")
embed(viewer_hash "${hash}")

file(WRITE "${OUT}" "${source}")
