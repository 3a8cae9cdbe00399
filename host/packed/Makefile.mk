lib-srcs += $(addprefix host/packed/,counts.c crash.c held_text.c packed.c replay.c ring.c ring_line.c)
