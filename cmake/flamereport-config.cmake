# find_package(flamereport) gives flamereport::flamereport, the shared library, and flamereport::static.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/flamereport-targets.cmake")
