# The function tracer, for add_subdirectory(). docs/firmware/porting.md shows how to use it.
cmake_minimum_required(VERSION 3.13)

# Its sources are compiled as part of the target that links it, with that target's CPU flags and
# CONFIG_TRACE definitions. Each compiles to nothing unless the configuration needs it.
file(GLOB fwtrace_sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/fwtrace*.c")
add_library(fwtrace_runtime INTERFACE)
target_sources(fwtrace_runtime INTERFACE ${fwtrace_sources})
target_include_directories(fwtrace_runtime INTERFACE "${CMAKE_CURRENT_LIST_DIR}")
add_library(fwtrace::runtime ALIAS fwtrace_runtime)

# The headers alone, for a library that calls the tracer, such as an RTOS's kernel.
add_library(fwtrace_headers INTERFACE)
target_include_directories(fwtrace_headers INTERFACE "${CMAKE_CURRENT_LIST_DIR}")
add_library(fwtrace::headers ALIAS fwtrace_headers)

# fwtrace_instrument(SOURCE...) has the compiler call the tracer from these files.
function(fwtrace_instrument)
	set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS -finstrument-functions -fno-inline)
endfunction()
