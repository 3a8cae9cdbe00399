lib-srcs += $(addprefix host/packed/,counts.c crash.c packed.c replay.c ring.c ring_line.c)
