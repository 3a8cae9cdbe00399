/* The calls that install.sh adds to coreboot. They do nothing in a stage that is not traced. */
#pragma once

#ifdef TRACED_STAGE
/* For a stage that does much before its console works. Only the ring can start so early. */
void trace_stage_start(void);
/* Starts tracing, if it has not started. */
void trace_console_ready(void);
/* Around the printing of one message, on any CPU. */
void trace_printk_begin(void);
void trace_printk_end(void);
/* Before the jump to the next program, or a halt. */
void trace_stage_end(void);
#else
#define trace_stage_start()   ((void)0)
#define trace_console_ready() ((void)0)
#define trace_printk_begin()  ((void)0)
#define trace_printk_end()    ((void)0)
#define trace_stage_end()     ((void)0)
#endif
