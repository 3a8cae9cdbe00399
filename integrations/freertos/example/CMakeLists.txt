# cmake -B build -DFREERTOS=path/to/FreeRTOS-Kernel && cmake --build build
cmake_minimum_required(VERSION 3.15)
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_C_FLAGS_INIT "-mcpu=cortex-m3 -mthumb -Os -g -ffunction-sections -fdata-sections")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
project(example C)

add_subdirectory(../../../firmware/trace fwtrace)

# The kernel links this target, and so does all that links the kernel. The tracer's options and
# headers go here: on the executable alone, they would not reach the kernel's hooks.
add_library(freertos_config INTERFACE)
target_include_directories(freertos_config INTERFACE "${CMAKE_CURRENT_LIST_DIR}")
target_compile_definitions(freertos_config INTERFACE FWTRACE_CONFIG_FILE="trace_options.h")
target_link_libraries(freertos_config INTERFACE fwtrace::headers)

if(EXISTS "${FREERTOS}/CMakeLists.txt")
	set(FREERTOS_PORT GCC_ARM_CM3 CACHE STRING "")
	set(FREERTOS_HEAP 4 CACHE STRING "")
	# Release 10.5 does not know freertos_config, and needs these two lines.
	set(FREERTOS_CONFIG_FILE_DIRECTORY "${CMAKE_CURRENT_LIST_DIR}" CACHE STRING "")
	link_libraries(freertos_config)
	add_subdirectory("${FREERTOS}" freertos)
else()
	# An older release has no recipe of its own.
	set(port "${FREERTOS}/portable/GCC/ARM_CM3")
	add_library(freertos_kernel STATIC "${FREERTOS}/tasks.c" "${FREERTOS}/queue.c"
		"${FREERTOS}/list.c" "${FREERTOS}/portable/MemMang/heap_4.c" "${port}/port.c")
	target_include_directories(freertos_kernel PUBLIC "${FREERTOS}/include" "${port}")
	target_link_libraries(freertos_kernel PUBLIC freertos_config)
endif()

add_executable(firmware.elf main.c board.c)
target_link_libraries(firmware.elf PRIVATE freertos_kernel fwtrace::runtime)
target_link_options(firmware.elf PRIVATE -nostartfiles "-T${CMAKE_CURRENT_LIST_DIR}/link.ld"
	-Wl,--gc-sections,--build-id)
