board-qemu := qemu-system-aarch64 -M virt,gic-version=2 -cpu max -smp 2 -m 256M
