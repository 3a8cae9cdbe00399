board-qemu := qemu-system-arm -M mps2-an385

# There is no trace buffer to model, so the virtual board does not have this one.
RUNNER ?= qemu
