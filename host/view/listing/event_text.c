#include "view/listing/event_text.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/diag.h"

static void write_context(char *out, const struct core_context *context)
{
	static const char *const states[] = {
		[SECURITY_SECURE] = "secure",
		[SECURITY_NON_SECURE] = "non-secure",
		[SECURITY_ROOT] = "root",
		[SECURITY_REALM] = "realm",
	};

	out += sprintf(out, "context: %s, %s", context->aarch64 ? "AArch64" : "AArch32",
		       states[context->security]);
	if (context->has_exception_level)
		out += sprintf(out, ", EL%u", context->exception_level);
	if (context->has_context_id)
		out += sprintf(out, ", ctxid %x", context->context_id);
	if (context->has_vmid)
		sprintf(out, ", vmid %x", context->vmid);
}

static void write_gap(char *out, const struct flow_event *event)
{
	out += sprintf(out, "gap at offset %" PRIu64 ": %s", event->offset,
		       gap_cause_text(event->cause));
	if (event->cause == GAP_UNSYNCED || event->cause == GAP_DAMAGED)
		out += sprintf(out, ", %" PRIu64 " byte%s", event->value, plural(event->value));
	if (event->has_address)
		sprintf(out, ", at %08" PRIx64, event->address);
}

static void write_exception(char *out, const struct trace_source *source,
			    const struct flow_event *event)
{
	char name[EXCEPTION_NAME_MAX];

	out += sprintf(out, "exception %" PRIu64 " (%s)", event->value,
		       exception_name(source, event->value, name));
	if (event->has_address)
		sprintf(out, ", return address %08" PRIx64, event->address);
}

static void write_unknown_path(char *out, const struct flow_event *event)
{
	out += sprintf(out, "untraced path: %" PRIu64 " instruction%s", event->value,
		       plural(event->value));
	if (event->has_address)
		sprintf(out, " from %08" PRIx64, event->address);
}

const char *event_text(const struct trace_source *source, const struct flow_event *event,
		       char text[EVENT_TEXT_MAX])
{
	switch (event->kind) {
	case FLOW_TRACE_ON:
		return event->reason == TRACE_ON_DEBUG_EXIT ? "trace on, after a debug halt" :
							      "trace on";
	case FLOW_EXCEPTION_RETURN:
		return "exception return";
	case FLOW_FUNCTION_RETURN:
		return "function return";
	case FLOW_TRANSACTION_START:
		return "transaction start";
	case FLOW_TRANSACTION_COMMIT:
		return "transaction commit";
	case FLOW_TRANSACTION_FAIL:
		return "transaction fail";
	case FLOW_TIMESTAMP_MARKER:
		return "marker for the next timestamp";
	case FLOW_GAP:
		write_gap(text, event);
		break;
	case FLOW_EXCEPTION:
		write_exception(text, source, event);
		break;
	case FLOW_CONTEXT:
		write_context(text, &event->context);
		break;
	case FLOW_UNKNOWN_PATH:
		write_unknown_path(text, event);
		break;
	case FLOW_TIMESTAMP:
		sprintf(text, "timestamp %" PRIu64, event->value);
		break;
	case FLOW_CYCLES:
		sprintf(text, "cycles +%" PRIu64, event->value);
		break;
	case FLOW_TRACE_EVENT:
		sprintf(text, "event %" PRIu64, event->value);
		break;
	case FLOW_INSTRUMENTATION:
		sprintf(text, "instrumentation 0x%" PRIx64, event->value);
		break;
	}
	return text;
}
