#pragma once

#include <stddef.h>

#include "cmsis_subset.h"

#define SYSTEM_CORE_CLOCK 64000000

extern volatile uint32_t uwTick;

void SystemInit(void);
void SysTick_Handler(void);

void MX_USART3_Init(void);
void USART3_Transmit(const char *bytes, size_t size);

float Filter_Run(unsigned int samples);

void Tracing_StartInstructions(void);
void Tracing_DumpInstructions(void);
