lib-srcs += $(addprefix host/image/,address_map.c elf.c image.c line_table.c scopes.c \
	source_paths.c symbol_file.c symbols.c toolchain.c)
lib-ldlibs += -ldw -lelf
