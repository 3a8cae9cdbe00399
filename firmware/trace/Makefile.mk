include firmware/trace/fwtrace.mk

# The CoreSight dump needs the writer of wire lines too. The linker drops it if nothing does.
fw-srcs-y += firmware/trace/fwtrace_frame.c
fw-srcs-$(CONFIG_TRACE) += $(FWTRACE_SOURCES)
fw-cflags-y += $(FWTRACE_INCLUDES)
fw-instrument-flags := $(if $(CONFIG_TRACE_HOOKS_MCOUNT),$(FWTRACE_INSTRUMENT_MCOUNT),$(FWTRACE_INSTRUMENT))

# The hooks run twice for each call, so they are optimised whatever the application's level.
fw-cflags-firmware/trace/ := -Os -ffreestanding
