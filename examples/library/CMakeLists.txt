cmake_minimum_required(VERSION 3.18)
project(compare LANGUAGES C)

find_package(flamereport 0.1 REQUIRED)

add_executable(compare compare.c)
target_link_libraries(compare PRIVATE flamereport::flamereport)

add_executable(compare-static compare.c)
target_link_libraries(compare-static PRIVATE flamereport::static)
