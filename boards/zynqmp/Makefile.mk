board-qemu := qemu-system-aarch64 -M xlnx-zcu102 -smp 4 -m 256M -audiodev none,id=silent
