/*
 * Ring mode: records the use of an RTOS's queues, semaphores and mutexes. A table keeps what must
 * outlast the ring's events: each object's name, and which task holds a mutex.
 */
#include "fwtrace_internal.h"

#if FWTRACE_KERNEL

#define KEY(object) ((uint32_t)(uintptr_t)(object))

/* The search for 0 finds a free entry. */
FWTRACE_SKIP static struct fwtrace_object *find_object(struct fwtrace_core *core, uint32_t key)
{
	for (unsigned int i = 0; i < FWTRACE_OBJECTS; i++)
		if (core->objects[i].key == key)
			return &core->objects[i];
	return NULL;
}

/* Finds or adds an entry, or returns NULL if the table is full. The core must not be locked. */
FWTRACE_SKIP static struct fwtrace_object *claim_object(struct fwtrace_core *core, uint32_t key)
{
	struct fwtrace_object *object = find_object(core, key);

	/* The search is too long to mask interrupts for, so another task may get there first. */
	while (!object && (object = find_object(core, 0))) {
		uintptr_t state = fwtrace_mask();

		if (!object->key)
			object->key = key;
		else if (object->key != key)
			object = NULL;
		fwtrace_unmask(state);
	}
	return object;
}

FWTRACE_SKIP static void free_object(volatile struct fwtrace_object *object)
{
	object->name[0] = '\0';
	object->holder = 0;
	object->key = 0;
}

FWTRACE_SKIP uint32_t fwtrace_object_key(const void *object, enum fwtrace_object_kind kind)
{
	struct fwtrace_core *core = fwtrace_this_core();

	if (kind != FWTRACE_NOTIFICATION)
		return KEY(object);

	const struct fwtrace_task *task = core && object ? fwtrace_find_task(core, object) : NULL;

	return task ? task->number : 0;
}

FWTRACE_SKIP uint32_t fwtrace_holder_of(struct fwtrace_core *core, uint32_t key)
{
	const struct fwtrace_object *object = find_object(core, key);

	return object ? object->holder : 0;
}

FWTRACE_SKIP static void record_use(const void *object, enum fwtrace_object_kind kind,
				    uintptr_t level, uint32_t note)
{
	const struct fwtrace_core *core = fwtrace_this_core();

	/* If the console's own queue or mutex were recorded, sending would never end. */
	if (core && !fwtrace_is_ignored(core))
		fwtrace_note(note | fwtrace_handler_flag(), fwtrace_object_key(object, kind),
			     level << FWTRACE_WIRE_OBJECT_KIND_BITS | kind);
}

FWTRACE_SKIP void fwtrace_object_given(const void *object, enum fwtrace_object_kind kind,
				       uintptr_t level)
{
	struct fwtrace_core *core = kind == FWTRACE_MUTEX && object ? fwtrace_this_core() : NULL;
	struct fwtrace_object *mutex = core ? find_object(core, KEY(object)) : NULL;

	if (mutex && mutex->name[0])
		mutex->holder = 0;
	else if (mutex)
		free_object(mutex);
	record_use(object, kind, level, FWTRACE_WIRE_NOTE_GIVEN);
}

FWTRACE_SKIP void fwtrace_object_taken(const void *object, enum fwtrace_object_kind kind,
				       uintptr_t level)
{
	struct fwtrace_core *core = kind == FWTRACE_MUTEX && object ? fwtrace_this_core() : NULL;
	struct fwtrace_object *mutex = core ? claim_object(core, KEY(object)) : NULL;

	if (mutex)
		mutex->holder = (uint16_t)(core->task ? core->task->number : 0);
	record_use(object, kind, level, FWTRACE_WIRE_NOTE_TAKEN);
}

FWTRACE_SKIP void fwtrace_object_failed(const void *object, enum fwtrace_object_kind kind)
{
	record_use(object, kind, 0, FWTRACE_WIRE_NOTE_FAILED);
}

FWTRACE_SKIP void fwtrace_object_name(const void *object, const char *name)
{
	struct fwtrace_core *core = object && name ? fwtrace_this_core() : NULL;
	char cut[FWTRACE_OBJECT_NAME_MAX + 1];
	unsigned int size = 0;

	if (!core)
		return;
	for (; size < FWTRACE_OBJECT_NAME_MAX && name[size]; size++)
		cut[size] = name[size];
	cut[size] = '\0';

	volatile struct fwtrace_object *entry = claim_object(core, KEY(object));

	/* The first byte goes in last, so that a sender never finds half of a first name. */
	for (size++; entry && size--;)
		entry->name[size] = cut[size];
	fwtrace_note_name(FWTRACE_WIRE_NOTE_OBJECT_NAME, cut, KEY(object));
}

FWTRACE_SKIP void fwtrace_object_deleted(const void *object)
{
	struct fwtrace_core *core = object ? fwtrace_this_core() : NULL;
	struct fwtrace_object *entry = core ? find_object(core, KEY(object)) : NULL;

	if (entry)
		free_object(entry);
}

FWTRACE_SKIP void fwtrace_store_object_names(struct fwtrace_core *core)
{
	for (unsigned int i = 0; i < FWTRACE_OBJECTS; i++) {
		struct fwtrace_object *object = &core->objects[i];

		object->name[FWTRACE_OBJECT_NAME_MAX] = '\0'; /* retained RAM may have decayed */
		if (object->key && object->name[0])
			fwtrace_named_note(core, object->name, object->key,
					   FWTRACE_WIRE_NOTE_OBJECT_NAME);
	}
}

FWTRACE_SKIP bool fwtrace_send_object_name(struct fwtrace_core *core)
{
	for (uint32_t due = core->object_names_due; due--;) {
		const struct fwtrace_object *object = &core->objects[due];
		bool is_named = object->key && object->name[0];

		if (is_named)
			fwtrace_send_name(FWTRACE_WIRE_NAME_OF_OBJECT, &object->key, object->name);
		core->object_names_due = due;
		if (is_named)
			return true;
	}
	return false;
}

#endif
