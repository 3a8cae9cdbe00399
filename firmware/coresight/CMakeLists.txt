# The CoreSight drivers, for add_subdirectory(). docs/firmware/hardware-trace.md shows how to use it.
cmake_minimum_required(VERSION 3.13)

# The sources are compiled as part of the target that links it, with that target's CPU flags.
file(GLOB coresight_sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/coresight*.c")
add_library(fwtrace_coresight INTERFACE)
target_sources(fwtrace_coresight INTERFACE ${coresight_sources})
target_include_directories(fwtrace_coresight INTERFACE
	"${CMAKE_CURRENT_LIST_DIR}" "${CMAKE_CURRENT_LIST_DIR}/../trace")
add_library(fwtrace::coresight ALIAS fwtrace_coresight)
