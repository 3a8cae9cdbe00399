#include <inttypes.h>
#include <stdio.h>

#include "model/stacks.h"

const char *object_kind_name(enum object_kind kind)
{
	static const char *const names[] = {
		[OBJECT_UNKNOWN] = "object",
		[OBJECT_QUEUE] = "queue",
		[OBJECT_SEMAPHORE] = "semaphore",
		[OBJECT_MUTEX] = "mutex",
		[OBJECT_NOTIFICATION] = "notification",
		[OBJECT_EVENT_GROUP] = "event group",
	};

	return names[kind];
}

static int name_object(struct kernel_object *object, const char *name, struct diag *diag)
{
	char fallback[40];

	if (!name && object->is_named)
		return 0;
	snprintf(fallback, sizeof(fallback), "%s 0x%" PRIx64, object_kind_name(object->kind),
		 object->key);

	char *copy = strdup(name ? name : fallback);

	if (!copy)
		return diag_no_memory(diag);
	free(object->name);
	object->name = copy;
	object->is_named = name;
	return 0;
}

int stacks_object(struct stacks *stacks, uint64_t key, enum object_kind kind, const char *name,
		  const struct kernel_object **found)
{
	struct diag *diag = stacks->events->diag;
	struct kernel_object *object;

	for (size_t i = stacks->objects.count; i--;) {
		*found = object = stacks->objects.items[i];
		if (object->key != key || (kind && object->kind && kind != object->kind))
			continue;
		if (!name && (!kind || object->kind))
			return 0;
		object->kind = kind ? kind : object->kind;
		return name_object(object, name, diag);
	}
	if (stacks->objects.count == KERNEL_OBJECTS_MAX)
		return diag_fail(diag, ERR_LIMIT, "%s: more than %d kernel objects",
				 stacks->events->capture, KERNEL_OBJECTS_MAX);
	if (!(*found = object = array_push_new(&stacks->objects)))
		return diag_no_memory(diag);
	*object =
		(struct kernel_object){ .id = stacks->objects.count - 1, .kind = kind, .key = key };
	return name_object(object, name, diag);
}

int stacks_kernel_event(const struct core *core, struct kernel_event event)
{
	return events_point(core->stacks->events,
			    &(struct point){ POINT_KERNEL, core, .kernel = event });
}
