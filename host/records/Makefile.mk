lib-srcs += $(addprefix host/records/,attribution.c coreboot.c records.c resolver.c stages.c)
