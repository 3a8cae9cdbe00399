cmake_minimum_required(VERSION 3.13)
project(traced C CXX)

add_subdirectory(../../../../firmware/trace fwtrace)

add_executable(traced main.cc)
target_link_libraries(traced PRIVATE fwtrace::runtime)
target_compile_definitions(traced PRIVATE CONFIG_TRACE=1 CONFIG_TRACE_RING=1)
target_compile_options(traced PRIVATE -g -O1 -Wall -Wextra -Werror)
fwtrace_instrument(main.cc)
