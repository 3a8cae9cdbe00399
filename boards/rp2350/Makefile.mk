fw-srcs-y += boards/rp2350/image_def.S

image: $(O)/firmware.uf2

$(O)/firmware.uf2: boards/rp2350/uf2.S $(O)/firmware.bin
	$(Q)$(FW_CC) -DIMAGE='"$(O)/firmware.bin"' -DIMAGE_SIZE=$$(wc -c <$(O)/firmware.bin) \
		-c $< -o $(O)/obj/uf2.o
	$(Q)$(CROSS_COMPILE)objcopy -O binary -j .data $(O)/obj/uf2.o $@
