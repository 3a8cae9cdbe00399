include firmware/coresight/sources.mk

fw-srcs-$(CONFIG_TRACE_ETM) += $(CORESIGHT_SOURCES)
fw-cflags-y += $(CORESIGHT_INCLUDES)
fw-untraced-y += firmware/coresight/

# Nothing here is hot, so size wins whatever the application is built for. The legacy dump is read
# with no image, which cannot follow Thumb code, and every trace begins and ends in the drivers.
fw-cflags-firmware/coresight/ += -Os -ffreestanding \
	$(if $(CONFIG_ARCH_ARMV7A),$(if $(CONFIG_TRACE_ETM_LEGACY_DUMP),,-mthumb))
