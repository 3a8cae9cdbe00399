#include "i2c.h"

#define NOBODY_ANSWERS 0xff

static const uint8_t spd[SPD_SIZE] = { 0x0b, 14, 10, 3, 4, 0xdf };

static uint8_t selected_device, selected_register;
static uint8_t temperature = 38;

static void i2c_start(uint8_t address)
{
	selected_device = address;
}

static void i2c_send(uint8_t byte)
{
	selected_register = byte;
}

static uint8_t i2c_receive(void)
{
	if (selected_device == I2C_SPD)
		return spd[selected_register % SPD_SIZE];
	if (selected_device != I2C_SENSOR)
		return NOBODY_ANSWERS;
	return selected_register == SENSOR_ID ? SENSOR_ID_VALUE : temperature++;
}

uint8_t i2c_read_register(uint8_t address, uint8_t index)
{
	i2c_start(address);
	i2c_send(index);
	return i2c_receive();
}
