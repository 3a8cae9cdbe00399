/* A simulated I2C bus, with the DRAM's SPD EEPROM and a temperature sensor on it. */
#ifndef DEMO_I2C_H
#define DEMO_I2C_H

#include <stdint.h>

#define I2C_SENSOR         0x48
#define SENSOR_TEMPERATURE 0
#define SENSOR_ID          1
#define SENSOR_ID_VALUE    0xa1

#define I2C_SPD 0x50
enum {
	SPD_TYPE,
	SPD_ROW_BITS,
	SPD_COLUMN_BITS,
	SPD_BANK_BITS,
	SPD_LANES,
	SPD_CRC,
	SPD_SIZE
};

uint8_t i2c_read_register(uint8_t address, uint8_t index);

#endif
