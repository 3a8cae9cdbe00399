fw-srcs-y += boards/stm32h743/prepare_ram.S
