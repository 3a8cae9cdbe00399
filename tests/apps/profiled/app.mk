# On AArch64, the subject is also built by Clang, under another name.
ifdef CONFIG_ARCH_ARMV8A
app-cflags += -DWITH_CLANG
app-ldflags += $(O)/clang_subject.o

$(O)/firmware.elf: $(O)/clang_subject.o
$(O)/clang_subject.o: $(APP_DIR)/subject.c
	$(Q)clang --target=aarch64-none-elf -O2 -gdwarf-4 -fdebug-info-for-profiling \
		-Dsubject=clang_subject -c $< -o $@
endif
