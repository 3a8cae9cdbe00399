/* The times that the page links to, around which it must keep every event. */
#pragma once

#include "analysis/schedule/schedule.h"
#include "view/html/excerpt.h"

/* Adds the schedule's worst cases so far, and what is under way and may yet become one. */
bool worst_cases_find(struct focuses *focuses, const struct schedule *schedule);
