app-ldflags += $(if $(CONFIG_ARCH_ARMV8A),-e careless_loader)
