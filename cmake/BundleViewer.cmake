# Joins the viewer's ES modules into one classic script, so that building the program needs no Node.
#
#   cmake -DENTRY=assets/viewer/main.js -DOUT=viewer.js -P cmake/BundleViewer.cmake
#
# This is text substitution, not parsing. It asks of the modules, and tests/viewer/bundle.test.js checks:
#   - imports are `import { a, b } from "./file.js";`, with no renaming and no cycle;
#   - exports are declarations that start with `export`;
#   - top-level names are unique across all modules, because they end up in one scope;
#   - a // comment has its line to itself;
#   - no string holds the opening of a JSDoc comment, or indented lines.

cmake_minimum_required(VERSION 3.16)

if(NOT ENTRY OR NOT OUT)
    message(FATAL_ERROR "usage: cmake -DENTRY=main.js -DOUT=bundle.js -P BundleViewer.cmake")
endif()

# Drops the spaces around punctuation, in text that holds no string or regular expression.
function(squeeze_code out code)
    string(REGEX REPLACE " ?([=,{}()<>?:&|*]) ?" "\\1" code "${code}")
    string(REGEX REPLACE "([^-+]) ([-+]) ([^-+])" "\\1\\2\\3" code "${code}")
    set(${out} "${code}" PARENT_SCOPE)
endfunction()

# Squeezes each line outside its first and last quote or slash, and joins lines where no meaning hangs on the break.
function(squeeze_lines out text)
    # These three would split or join the items of a CMake list, so control characters stand in for them.
    string(ASCII 1 semicolon)
    string(ASCII 2 open)
    string(ASCII 3 close)
    string(REPLACE ";" "${semicolon}" text "${text}")
    string(REPLACE "[" "${open}" text "${text}")
    string(REPLACE "]" "${close}" text "${text}")
    string(REGEX MATCHALL "[^\n]+" lines "${text}")

    set(text "")
    foreach(line IN LISTS lines)
        string(REGEX MATCH "^([^\"'`/]*)(.*[\"'`/])?(.*)$" line "${line}")
        set(literals "${CMAKE_MATCH_2}")
        set(after "${CMAKE_MATCH_3}")
        squeeze_code(before "${CMAKE_MATCH_1}")
        squeeze_code(after "${after}")
        string(APPEND text "${before}${literals}${after}\n")
    endforeach()

    string(REPLACE "${semicolon}" ";" text "${text}")
    string(REPLACE "${open}" "[" text "${text}")
    string(REPLACE "${close}" "]" text "${text}")
    string(REGEX REPLACE "([[{(,;])\n" "\\1" text "${text}")
    string(REGEX REPLACE "\n([]}).])" "\\1" text "${text}")
    set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Appends a module to the global property `bundle`, after everything it imports.
function(bundle_module path)
    get_property(seen GLOBAL PROPERTY modules)
    if(path IN_LIST seen)
        return()
    endif()
    set_property(GLOBAL APPEND PROPERTY modules "${path}")

    file(READ "${path}" text)
    string(REPLACE "\r" "" text "\n${text}")
    string(REGEX REPLACE "/\\*\\*[^*]*\\*+([^/*][^*]*\\*+)*/ ?" "" text "${text}")
    string(REGEX REPLACE "\n[ \t]+" "\n" text "${text}")
    string(REGEX REPLACE "\n//[^\n]*" "" text "${text}")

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
    # An odd backtick opens a template that spans lines, whose spaces may matter.
    if(NOT text MATCHES "\n[^`\n]*(`[^`\n]*`[^`\n]*)*`[^`\n]*\n")
        squeeze_lines(text "${text}")
    endif()
    set_property(GLOBAL APPEND_STRING PROPERTY bundle "${text}")
endfunction()

get_filename_component(entry "${ENTRY}" ABSOLUTE)
bundle_module("${entry}")
get_property(bundle GLOBAL PROPERTY bundle)
set(bundle "(() => {\n\"use strict\";\n${bundle}\n})();\n")

# Either would end the page's script element early, or keep it from ending.
string(TOLOWER "${bundle}" lower)
if(lower MATCHES "</script|<!--")
    message(FATAL_ERROR "the viewer must not contain \"${CMAKE_MATCH_0}\"")
endif()

file(WRITE "${OUT}" "${bundle}")
