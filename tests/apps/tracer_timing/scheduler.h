/* Two tasks that preempt each other, and main(), at each tick. */
#pragma once

/* Returns when both have. */
void scheduler_run(void (*first)(void), const char *first_name, void (*second)(void),
		   const char *second_name);
void scheduler_tick(void);
