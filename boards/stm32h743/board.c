/* ST's Nucleo-H743ZI, on its reset clocks. USART3 on PD8 and PD9 is the ST-LINK's serial port. */
#include "platform/board.h"

#define RCC_AHB4ENR           0x580244e0
#define RCC_AHB4ENR_GPIODEN   (1u << 3)
#define RCC_APB1LENR          0x580244e8
#define RCC_APB1LENR_TIM2EN   (1u << 0)
#define RCC_APB1LENR_USART3EN (1u << 18)

#define GPIOD_MODER         0x58020c00
#define MODER(pin, mode)    ((mode) << 2 * (pin))
#define MODER_ALTERNATE     2u
#define GPIOD_AFRH          0x58020c24
#define AFRH(pin, function) ((function) << 4 * ((pin)-8))
#define AF_USART3           7u

#define TIM2_CR1     0x40000000
#define TIM2_CR1_CEN (1u << 0)

/* The same value in a field of both of the console's pins. */
#define CONSOLE_PINS(field, value) (field(8, value) | field(9, value))

static const struct reg_step setup[] = {
	REG_SET(RCC_AHB4ENR, RCC_AHB4ENR_GPIODEN),
	REG_SET(RCC_APB1LENR, RCC_APB1LENR_TIM2EN | RCC_APB1LENR_USART3EN),
	REG_UPDATE(GPIOD_AFRH, CONSOLE_PINS(AFRH, 0xfu), CONSOLE_PINS(AFRH, AF_USART3)),
	REG_UPDATE(GPIOD_MODER, CONSOLE_PINS(MODER, 3u), CONSOLE_PINS(MODER, MODER_ALTERNATE)),
	REG_WRITE(TIM2_CR1, TIM2_CR1_CEN),
	REG_END,
};

const struct board this_board = {
	.setup = setup,
	.uart = { .base = 0x40004800, .clock_hz = 64000000 },
};
