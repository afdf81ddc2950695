# Joins the viewer's ES modules into one classic script, so that building the program needs no Node.
#
#   cmake -DENTRY=assets/viewer/main.js -DOUT=viewer.js -P cmake/BundleViewer.cmake
#
# Nothing is minified: each module is copied as it is written, without its imports and the word `export`.
# tests/viewer/bundle.test.js holds the result to what a parser makes of the modules, and checks that
#   - imports are `import { a, b } from "./file.js";`, with no renaming and no cycle;
#   - exports are declarations that start with `export`;
#   - top-level names are unique across all modules, because they end up in one scope.

cmake_minimum_required(VERSION 3.16)

if(NOT ENTRY OR NOT OUT)
    message(FATAL_ERROR "usage: cmake -DENTRY=main.js -DOUT=bundle.js -P BundleViewer.cmake")
endif()

# Appends a module to the global property `bundle`, after everything it imports.
function(bundle_module path)
    get_property(seen GLOBAL PROPERTY modules)
    if(path IN_LIST seen)
        return()
    endif()
    set_property(GLOBAL APPEND PROPERTY modules "${path}")

    file(READ "${path}" text)
    string(REPLACE "\r" "" text "\n${text}")

    set(import_pattern "\nimport {[^}]*} from \"([^\"]+)\"")
    get_filename_component(folder "${path}" DIRECTORY)
    string(REGEX MATCHALL "${import_pattern}" imports "${text}")
    foreach(import IN LISTS imports)
        string(REGEX REPLACE "${import_pattern}" "\\1" target "${import}")
        get_filename_component(target "${target}" ABSOLUTE BASE_DIR "${folder}")
        bundle_module("${target}")
    endforeach()

    string(REGEX REPLACE "${import_pattern};" "" text "${text}")
    string(REPLACE "\nexport " "\n" text "${text}")
    set_property(GLOBAL APPEND_STRING PROPERTY bundle "${text}")
endfunction()

get_filename_component(entry "${ENTRY}" ABSOLUTE)
bundle_module("${entry}")
get_property(bundle GLOBAL PROPERTY bundle)
set(bundle "(() => {\n\"use strict\";\n${bundle}\n})();\n")

# Each would end the script element of the page or the SVG early, or keep it from ending.
string(TOLOWER "${bundle}" lower)
if(lower MATCHES "</script|<!--|]]>")
    message(FATAL_ERROR "the viewer must not contain \"${CMAKE_MATCH_0}\"")
endif()

file(WRITE "${OUT}" "${bundle}")
