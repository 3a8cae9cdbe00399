#include "analysis/filter/mirror.h"

struct mirrored_core *mirror_core(struct stacks *mirror, const struct core *original)
{
	struct mirrored_core *core;

	for (size_t i = 0; i < mirror->cores.count; i++) {
		core = (struct mirrored_core *)mirror->cores.items[i];
		if (core->original == original)
			return core;
	}
	core = calloc(1, sizeof(*core));
	if (!core || !array_push(&mirror->cores, &core->core)) {
		free(core);
		return NULL;
	}
	core->core = (struct core){ .number = original->number, .stacks = mirror };
	core->original = original;
	return mirror_switch(core) ? NULL : core;
}

static struct mirrored_track *known_track(const struct stacks *mirror, const struct track *original)
{
	struct mirrored_track *const *tracks = (struct mirrored_track **)mirror->tracks.items;

	if (original->id < mirror->tracks.count && tracks[original->id]->original == original)
		return tracks[original->id];
	for (size_t i = 0; i < mirror->tracks.count; i++)
		if (tracks[i]->original == original)
			return tracks[i];
	return NULL;
}

static struct mirrored_track *new_track(struct stacks *mirror, const struct track *original)
{
	struct mirrored_track *track = calloc(1, sizeof(*track));

	if (!track || !array_push(&mirror->tracks, &track->track)) {
		free(track);
		return NULL;
	}
	track->track = (struct track){ .id = mirror->tracks.count - 1,
				       .kind = original->kind,
				       .key = original->key };
	track->original = original;
	return mirror_name(track) ? NULL : track;
}

struct mirrored_track *mirror_track(struct stacks *mirror, const struct track *original)
{
	/* The core comes first, because making it also makes its tracks. */
	struct mirrored_core *core = mirror_core(mirror, original->core);
	struct mirrored_track *track = known_track(mirror, original);

	if (!core)
		return NULL;
	if (!track)
		track = new_track(mirror, original);
	if (track)
		track->track.core = &core->core;
	return track;
}

int mirror_name(struct mirrored_track *track)
{
	if (track->track.name && !strcmp(track->track.name, track->original->name))
		return 0;

	char *name = strdup(track->original->name);

	if (!name)
		return ERR_MEMORY;
	free(track->track.name);
	track->track.name = name;
	return 0;
}

int mirror_switch(struct mirrored_core *core)
{
	const struct core *original = core->original;
	struct mirrored_track *track;

	core->core.interrupted.count = 0;
	for (size_t i = 0; i < original->interrupted.count; i++) {
		track = mirror_track(core->core.stacks, original->interrupted.items[i]);
		if (!track || !array_push(&core->core.interrupted, &track->track))
			return ERR_MEMORY;
	}
	track = mirror_track(core->core.stacks, original->current);
	if (!track)
		return ERR_MEMORY;
	core->core.current = &track->track;
	return mirror_name(track);
}

int mirror_enter(struct mirrored_core *core, const struct stack_frame *original)
{
	if (original->inlined)
		return stacks_enter_inlined(&core->core, original->call, original->calls);
	return stacks_enter_many(&core->core, original->call, original->calls);
}

int mirror_leave(struct mirrored_track *track, const struct stack_frame *original)
{
	struct core *core = track->track.core;
	struct track *current = core->current;

	/* The timeline shows a track as running while one of its frames is being closed. */
	core->current = &track->track;

	int err = stacks_close(&track->track, original && original->returned,
			       original ? original->durations : NULL);

	core->current = current;
	return err;
}
