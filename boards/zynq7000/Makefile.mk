# The console is the second UART.
board-qemu := qemu-system-arm -M xilinx-zynq-a9 -m 256M -serial null
