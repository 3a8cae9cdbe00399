/* A polled UART. The kinds differ only in where their data and status bits are. */
#include "vboard/machine.h"

#define UART_SPAN 0x100

const struct uart_layout cadence_uart = {
	.send = 0x30,
	.receive = 0x30,
	.status = 0x2c,
	.idle = BIT(3),
	.no_input = BIT(1),
};
const struct uart_layout ns16550_uart = {
	.send = 0x00,
	.receive = 0x00,
	.status = 0x14,
	.idle = BIT(5) | BIT(6),
	.has_input = BIT(0),
};
const struct uart_layout pl011_uart = {
	.send = 0x00,
	.receive = 0x00,
	.status = 0x18,
	.idle = BIT(7),
	.no_input = BIT(4),
};
const struct uart_layout stm32_uart = {
	.send = 0x28,
	.receive = 0x24,
	.status = 0x1c,
	.idle = BIT(6) | BIT(7) | BIT(21) | BIT(22),
	.has_input = BIT(5),
};
const struct uart_layout stm32f4_uart = {
	.send = 0x04,
	.receive = 0x04,
	.status = 0x00,
	.idle = BIT(6) | BIT(7),
	.has_input = BIT(5),
};

struct uart {
	struct device device;
	uint32_t settings[UART_SPAN / 4];
};

static uint32_t uart_read(struct device *device, uint32_t offset)
{
	const struct uart_layout *layout = device->spec->uart;
	struct serial_console *console = &device->machine->console;

	if (offset == layout->status)
		return layout->idle |
		       (serial_console_has_input(console) ? layout->has_input : layout->no_input);
	if (offset == layout->receive)
		return serial_console_get(console);
	return ((struct uart *)device)->settings[offset / 4];
}

static void uart_write(struct device *device, uint32_t offset, uint32_t value, uint32_t byte_lanes)
{
	(void)byte_lanes;
	if (offset == device->spec->uart->send)
		serial_console_put((uint8_t)value);
	else
		((struct uart *)device)->settings[offset / 4] = value;
}

const struct device_type uart_type = { sizeof(struct uart), UART_SPAN, uart_read, uart_write,
				       NULL };
