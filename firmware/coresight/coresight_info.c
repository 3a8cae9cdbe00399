/* Reads the units' registers. It neither starts a trace nor disturbs one that is running. */
#include "coresight_buffer.h"
#include "coresight_etm3.h"
#include "coresight_etm4.h"

static void read_source(struct coresight *cs, struct coresight_info *info)
{
	bool etm3_registers = cs->source.protocol & (CORESIGHT_ETM3 | CORESIGHT_PTM);

	cs->unit = &cs->path->source;
	info->source_control = coresight_get(cs, etm3_registers ? ETMCR : TRCCONFIGR);
	info->source_status = coresight_get(cs, etm3_registers ? ETMSR : TRCSTATR);
}

static void read_sink(struct coresight *cs, struct coresight_info *info)
{
	cs->unit = &cs->path->sink;
	info->write_pointer = coresight_get(cs, BUF_RWP);
	info->read_pointer = coresight_get(cs, BUF_RRP);
	info->sink_status = coresight_get(cs, BUF_STS);
	info->formatter_control = coresight_get(cs, BUF_FFCR);
}

int coresight_info(struct coresight *cs, struct coresight_info *info)
{
	enum coresight_state state = cs->state;

	if (state == CORESIGHT_BUSY)
		return CORESIGHT_ERR_BUSY;
	coresight_begin(cs);
	info->level = coresight_level(cs);
	cs->state = CORESIGHT_BUSY;
	if (state == CORESIGHT_RUNNING) {
		read_source(cs, info);
	} else if (!coresight_enable_clocks(cs) && !coresight_open(cs, &cs->path->source)) {
		read_source(cs, info);
		coresight_close(cs, &cs->path->source);
	}
	if (state != CORESIGHT_IDLE) {
		read_sink(cs, info);
	} else if (!cs->failure.error && !coresight_open_sink(cs)) {
		read_sink(cs, info);
		coresight_close(cs, &cs->path->sink);
	}
	cs->state = state;
	return cs->failure.error;
}
