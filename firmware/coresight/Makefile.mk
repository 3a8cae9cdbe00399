include firmware/coresight/sources.mk

fw-srcs-$(CONFIG_TRACE_ETM) += $(CORESIGHT_SOURCES)
fw-cflags-y += $(CORESIGHT_INCLUDES)
fw-untraced-y += firmware/coresight/

# Speed does not matter here, so the drivers are built for size, and as Thumb code on Armv7-A. The
# exception is the legacy dump: it is decoded without the image, which does not work for Thumb code,
# and every trace begins and ends in the drivers.
fw-cflags-firmware/coresight/ += -Os -fomit-frame-pointer -ffreestanding \
	$(if $(CONFIG_ARCH_ARMV7A),$(if $(CONFIG_TRACE_ETM_LEGACY_DUMP),,-mthumb))
