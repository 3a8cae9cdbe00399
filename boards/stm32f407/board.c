/* ST's STM32F4DISCOVERY, on its reset clocks. The console is USART2, on PA2 and PA3. */
#include "platform/board.h"

#define RCC_AHB1ENR          0x40023830
#define RCC_AHB1ENR_GPIOAEN  (1u << 0)
#define RCC_APB1ENR          0x40023840
#define RCC_APB1ENR_TIM2EN   (1u << 0)
#define RCC_APB1ENR_USART2EN (1u << 17)

#define GPIOA_MODER         0x40020000
#define MODER(pin, mode)    ((mode) << 2 * (pin))
#define MODER_ALTERNATE     2u
#define GPIOA_AFRL          0x40020020
#define AFRL(pin, function) ((function) << 4 * (pin))
#define AF_USART2           7u

#define TIM2_CR1     0x40000000
#define TIM2_CR1_CEN (1u << 0)

/* The same value in a field of both of the console's pins. */
#define CONSOLE_PINS(field, value) (field(2, value) | field(3, value))

static const struct reg_step setup[] = {
	REG_SET(RCC_AHB1ENR, RCC_AHB1ENR_GPIOAEN),
	REG_SET(RCC_APB1ENR, RCC_APB1ENR_TIM2EN | RCC_APB1ENR_USART2EN),
	REG_UPDATE(GPIOA_AFRL, CONSOLE_PINS(AFRL, 0xfu), CONSOLE_PINS(AFRL, AF_USART2)),
	REG_UPDATE(GPIOA_MODER, CONSOLE_PINS(MODER, 3u), CONSOLE_PINS(MODER, MODER_ALTERNATE)),
	REG_WRITE(TIM2_CR1, TIM2_CR1_CEN),
	REG_END,
};

const struct board this_board = {
	.setup = setup,
	.uart = { .base = 0x40004400, .clock_hz = 16000000 },
};
