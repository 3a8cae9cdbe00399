board-qemu := qemu-system-riscv$(if $(filter rv32%,$(CONFIG_CPU)),32,64) -M virt -bios none -m 256M
