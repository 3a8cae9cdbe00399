/* What every CoreSight component has: identification, the lock, claim tags and bounded waits. */
#include "coresight_driver.h"

uint32_t coresight_get(struct coresight *cs, unsigned int offset)
{
#ifdef CORESIGHT_SYSTEM_REGISTERS
	if (cs->unit->driver->read)
		return (uint32_t)cs->unit->driver->read(offset);
#endif
	return coresight_mmio_read32(cs->unit->base + offset);
}

void coresight_put(struct coresight *cs, unsigned int offset, uintptr_t value)
{
#ifdef CORESIGHT_SYSTEM_REGISTERS
	if (cs->unit->driver->write) {
		cs->unit->driver->write(offset, value);
		return;
	}
#endif
	coresight_mmio_write32(cs->unit->base + offset, (uint32_t)value);
}

void coresight_change(struct coresight *cs, unsigned int offset, uint32_t mask, uint32_t value)
{
	coresight_put(cs, offset, (coresight_get(cs, offset) & ~mask) | value);
}

int coresight_fail(struct coresight *cs, int error, const char *detail)
{
	struct coresight_failure *failure = &cs->failure;

	if (failure->error)
		return failure->error;
	failure->detail = detail;
	failure->unit = NULL;
	failure->address = 0;
	if (cs->unit) {
		failure->unit = cs->unit->driver->name;
		failure->address = cs->unit->base;
	}
	return failure->error = error;
}

static int wait_for(struct coresight *cs, unsigned int offset, uint32_t bits, int error,
		    uint32_t value)
{
	for (unsigned int n = 0; n < CORESIGHT_POLL_LIMIT; n++) {
		/* Without the barrier, a system register may read as its old value. */
		coresight_barrier();
		if ((coresight_get(cs, offset) & bits) == value)
			return cs->failure.error;
	}
	return coresight_fail(cs, error, NULL);
}

int coresight_wait_set(struct coresight *cs, unsigned int offset, uint32_t bits, int error)
{
	return wait_for(cs, offset, bits, error, bits);
}

int coresight_wait_clear(struct coresight *cs, unsigned int offset, uint32_t bits, int error)
{
	return wait_for(cs, offset, bits, error, 0);
}

int coresight_require(struct coresight *cs, const char *resource, uint32_t needed, uint32_t found)
{
	if (cs->failure.error || needed <= found)
		return cs->failure.error;
	cs->failure.needed = needed;
	cs->failure.found = found;
	return coresight_fail(cs, CORESIGHT_ERR_RESOURCES, resource);
}

bool coresight_is_secure(const struct coresight *cs)
{
#ifdef CORESIGHT_SYSTEM_REGISTERS
	if (coresight_exception_level() == 3)
		return true;
#endif
	return cs->path->secure;
}

/* Only "denied" fails. Some working chips report the field as not implemented. */
int coresight_check_allowed(struct coresight *cs, unsigned int field)
{
	unsigned int shift = field + (coresight_is_secure(cs) ? 4 : 0);

	if (CS_FIELD(coresight_get(cs, CS_AUTHSTATUS), shift, 2) == CS_AUTH_DENIED)
		return coresight_fail(cs, CORESIGHT_ERR_DENIED, NULL);
	return 0;
}

int coresight_claim(struct coresight *cs)
{
	uint32_t tags;

	if (!(coresight_get(cs, CS_CLAIMSET) & CS_CLAIM_SOFTWARE))
		return 0;
	/* Until the first start, a software tag can only be left over from before a reset. */
	tags = coresight_get(cs, CS_CLAIMCLR);
	if (cs->starts && tags == CS_CLAIM_SOFTWARE)
		return coresight_fail(cs, CORESIGHT_ERR_OWNED, NULL);
	if (!(tags & ~CS_CLAIM_SOFTWARE)) {
		coresight_put(cs, CS_CLAIMSET, CS_CLAIM_SOFTWARE);
		coresight_barrier();
		tags = coresight_get(cs, CS_CLAIMCLR);
		if (tags == CS_CLAIM_SOFTWARE)
			return 0;
		coresight_put(cs, CS_CLAIMCLR, CS_CLAIM_SOFTWARE);
	}
	return coresight_fail(cs, tags ? CORESIGHT_ERR_CLAIMED : CORESIGHT_ERR_UNCLOCKED, NULL);
}

/* ETE and TRBE have no software lock, so their drivers ignore this write. */
void coresight_enter(struct coresight *cs, const struct coresight_unit *unit)
{
	cs->unit = unit;
	coresight_put(cs, CS_LAR, CS_LAR_KEY);
}

void coresight_leave(struct coresight *cs)
{
	coresight_put(cs, CS_LAR, 0);
}

uint32_t coresight_read_id(uintptr_t address)
{
	uint32_t id = 0;

	for (unsigned int n = 0; n < 4; n++)
		id = id >> 8 | coresight_mmio_read32(address + 4 * n) << 24;
	return id;
}

static int identify(struct coresight *cs)
{
	const struct coresight_driver *driver = cs->unit->driver;
	uint8_t type;

#ifdef CORESIGHT_SYSTEM_REGISTERS
	if (driver->read)
		return 0;
#endif
	if ((coresight_read_id(cs->unit->base + CS_CIDR0) & CS_CIDR_MASK) != CS_CIDR_PREAMBLE)
		return coresight_fail(cs, CORESIGHT_ERR_ABSENT, NULL);
	type = (uint8_t)coresight_get(cs, CS_DEVTYPE);
	if (type != driver->types[0] && type != driver->types[1])
		return coresight_fail(cs, CORESIGHT_ERR_WRONG_KIND, NULL);
	coresight_enter(cs, cs->unit);
	return coresight_wait_clear(cs, CS_LSR, CS_LSR_LOCKED, CORESIGHT_ERR_LOCKED);
}

int coresight_open(struct coresight *cs, const struct coresight_unit *unit)
{
	cs->unit = unit->driver ? unit : NULL;
	if (!cs->unit)
		return coresight_fail(cs, CORESIGHT_ERR_NO_BUFFER, NULL);
	if (cs->announce)
		cs->announce(cs, unit->driver->name, unit->base);

	int error = identify(cs);

	if (error)
		return error;
	if (unit->driver->open)
		unit->driver->open(cs);
	else
		coresight_claim(cs);
	if (cs->failure.error)
		coresight_leave(cs);
	return cs->failure.error;
}

int coresight_open_sink(struct coresight *cs)
{
	if (coresight_open(cs, &cs->path->sink) == CORESIGHT_ERR_ABSENT)
		cs->failure.error = CORESIGHT_ERR_NO_BUFFER;
	return cs->failure.error;
}

void coresight_close(struct coresight *cs, const struct coresight_unit *unit)
{
	coresight_enter(cs, unit);
	/* Release the claim first: closing may power the unit down. */
	coresight_put(cs, CS_CLAIMCLR, CS_CLAIM_SOFTWARE);
	if (unit->driver->close)
		unit->driver->close(cs);
	coresight_leave(cs);
}
