/* Writes to the ITM's stimulus ports. Whoever set the ITM up, it never waits for ever. */
#include "fwtrace_itm.h"

#if FWTRACE_SWO || FWTRACE_ITM

#include "fwtrace_cpu.h"
#include "fwtrace_wire.h"

#if !FWTRACE_CORTEX_M || __ARM_ARCH_ISA_THUMB != 2
#error "CONFIG_TRACE_SWO and CONFIG_TRACE_ITM need Armv7-M, or Armv8-M Mainline"
#endif

/* Not 0 after a wait has run out. Until the port is ready again, no write waits. */
static uint32_t itm_is_stuck;

FWTRACE_INLINE bool port_is_open(unsigned int port)
{
	return fwtrace_mmio_read(FWTRACE_ITM_TCR) & FWTRACE_ITM_TCR_ITMENA &&
	       fwtrace_mmio_read(FWTRACE_ITM_TER) >> port & 1;
}

FWTRACE_INLINE bool port_is_ready(unsigned int port)
{
	return fwtrace_mmio_read(FWTRACE_ITM_PORT(port)) & FWTRACE_ITM_PORT_READY;
}

/* With interrupts masked, or a handler could take the room that the port has reported. */
FWTRACE_INLINE bool try_put(unsigned int port, uint32_t value, size_t size)
{
	uintptr_t state = fwtrace_mask();
	bool is_ready = port_is_ready(port);

	if (is_ready && size == 1)
		*(volatile uint8_t *)(uintptr_t)FWTRACE_ITM_PORT(port) = (uint8_t)value;
	else if (is_ready)
		fwtrace_mmio_write(FWTRACE_ITM_PORT(port), value);
	fwtrace_unmask(state);
	return is_ready;
}

FWTRACE_SKIP bool fwtrace_itm_put(unsigned int port, uint32_t value, size_t size)
{
	if (!port_is_open(port))
		return false;
	for (uint32_t polls = itm_is_stuck ? 1 : FWTRACE_ITM_POLLS_MAX; polls; polls--) {
		if (try_put(port, value, size)) {
			itm_is_stuck = 0;
			return true;
		}
	}
	itm_is_stuck = 1;
	return false;
}

FWTRACE_SKIP bool fwtrace_itm_is_ready(size_t size)
{
	(void)size;
	return port_is_open(FWTRACE_WIRE_ITM_TEXT_PORT) &&
	       port_is_ready(FWTRACE_WIRE_ITM_TEXT_PORT);
}

/* Each write costs the pin a header byte, so the text goes a word at a time. */
FWTRACE_SKIP void fwtrace_itm_write(const char *bytes, size_t size)
{
	while (size) {
		size_t some = size < 4 ? 1 : 4;
		uint32_t value = 0;

		for (size_t i = 0; i < some; i++)
			value |= (uint32_t)(uint8_t)bytes[i] << 8 * i;
		if (!fwtrace_itm_put(FWTRACE_WIRE_ITM_TEXT_PORT, value, some))
			return;
		bytes += some;
		size -= some;
	}
}

#endif
