#include "capture/probe/target.h"

#include "base/util.h"

int target_read_bytes(struct target *target, uint64_t address, void *bytes, size_t size)
{
	for (uint8_t *out = bytes; size;) {
		uint32_t words[TARGET_READ_MAX];
		size_t skip = address % 4, piece = MIN(size, sizeof(words) - skip);
		int err =
			target->read(target, address - skip, words, (skip + piece + 3) / 4, false);

		if (err)
			return err;
		for (size_t i = skip; i < skip + piece; i++)
			*out++ = (uint8_t)(words[i / 4] >>
					   8 * (target->big_endian ? 3 - i % 4 : i % 4));
		address += piece;
		size -= piece;
	}
	return 0;
}

int target_set_bits(struct target *target, uint64_t address, uint32_t bits)
{
	uint32_t value;
	int err = target_read_word(target, address, &value);

	return err || (value & bits) == bits ? err : target->write(target, address, value | bits);
}
