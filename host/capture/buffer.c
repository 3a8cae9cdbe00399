#include "capture/buffer.h"

const struct address_map *capture_buffer_images(const struct capture_buffer *buffer,
						const struct trace_source *source,
						const struct core_context *context)
{
	return buffer->process_images ? buffer->process_images(buffer->ctx, source, context) :
					buffer->images;
}

/* Spaces are N, S, H (Hyp), or a level with an optional state: EL2, EL1N. Others hold all. */
static bool space_holds(const char *space, const struct core_context *context)
{
	if (!*space)
		return true;
	if (!strcasecmp(space, "H"))
		space = "EL2";
	if (!strncasecmp(space, "EL", 2) && space[2]) {
		/* EL0 shares the addresses of EL1. */
		if (context->has_exception_level &&
		    MAX(context->exception_level, 1) != MAX(space[2] - '0', 1))
			return false;
		space += 3;
	}
	if (!strcasecmp(space, "S"))
		return context->security == SECURITY_SECURE;
	if (!strcasecmp(space, "N") || !strcasecmp(space, "NS"))
		return context->security == SECURITY_NON_SECURE;
	return true;
}

static const uint8_t *read_code(void *ctx, const struct trace_source *source,
				const struct core_context *context, uint64_t address,
				size_t *available)
{
	const struct traced_core *core = source->user;

	for (size_t i = 0; core && i < core->dump_count; i++) {
		const struct memory_dump *dump = &core->dumps[i];
		uint64_t offset = address - dump->address;

		if (offset < dump->size && space_holds(dump->space, context)) {
			*available = dump->size - offset;
			return dump->bytes + offset;
		}
	}
	return address_map_code(capture_buffer_images(ctx, source, context), address, available);
}

struct code_reader capture_buffer_code(const struct capture_buffer *buffer)
{
	return (struct code_reader){ read_code, (void *)buffer, buffer->process_images != NULL };
}
