/* The NVIC and the system control block of an Armv7-M core. */
#pragma once

#include "vboard/peripherals/device.h"

#define NVIC_BASE 0xe000e100

enum vector {
	VECTOR_NMI = 2,
	VECTOR_HARD_FAULT,
	VECTOR_MEM_MANAGE,
	VECTOR_BUS_FAULT,
	VECTOR_USAGE_FAULT,
	VECTOR_SVC = 11,
	VECTOR_PENDSV = 14,
	VECTOR_SYSTICK,
	VECTOR_IRQ0,
};

struct nvic {
	struct device device;
	uint32_t vtor, shcsr, cfsr, hfsr, bfar;
	unsigned int current; /* IPSR */
};

int nvic_priority(const struct nvic *nvic, unsigned int vector);
/* The priority that an exception needs to preempt, ignoring PRIMASK, FAULTMASK and BASEPRI. */
int nvic_running_priority(const struct nvic *nvic);
/* The pending exception that would be taken next, or NO_INTERRUPT. */
int nvic_highest_pending(const struct nvic *nvic);
