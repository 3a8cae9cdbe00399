# Decodes a JPEG and a PNG file with stb_image, a large program that is not ours.

# What is painted for it to decode: "landscape" or "fractal", this many pixels wide.
STB_SCENE ?= landscape
STB_WIDTH ?= 64
# How many times each file is decoded.
STB_ROUNDS ?= 1
STB_INCLUDE ?= /usr/include/stb

stb-painted := $(O)/$(STB_SCENE)-$(STB_WIDTH)
STB_JPEG ?= $(stb-painted).jpg
STB_PNG ?= $(stb-painted).png

app-cflags += -idirafter $(STB_INCLUDE)
fw-cflags-$(APP_DIR)/main.c += -DROUNDS=$(STB_ROUNDS)
fw-cflags-$(APP_DIR)/pictures.S += -DJPEG_FILE=\"$(STB_JPEG)\" -DPNG_FILE=\"$(STB_PNG)\"

$(O)/obj/$(APP_DIR)/pictures.S.o: $(STB_JPEG) $(STB_PNG)

$(O)/paint: util/demo/paint.c
	@echo "  HOSTCC  $<"
	$(Q)$(CC) -idirafter $(STB_INCLUDE) $< -lm -o $@

$(stb-painted).jpg $(stb-painted).png &: $(O)/paint
	$(Q)$< $(STB_SCENE) $(STB_WIDTH) $(stb-painted).jpg $(stb-painted).png
