/* The constants of S lines, for the firmware and the host: docs/formats/samples.md. */
#pragma once

#include "fwtrace_wire.h"

#define FWTRACE_WIRE_STREAM_SAMPLES 'S'

/* In notices, this stands in for the hook of an image that only samples. */
#define FWTRACE_WIRE_SAMPLER_SYMBOL "fwtrace_sample_start"

/* S lines have the digits of R lines. The first is these flags. */

#define FWTRACE_WIRE_SAMPLES_LAST         1 /* the line ends a flush */
#define FWTRACE_WIRE_SAMPLES_64_BIT       2
#define FWTRACE_WIRE_SAMPLES_BESIDE_CALLS 4 /* the firmware also sends records or trace */
#define FWTRACE_WIRE_SAMPLES_NEWER        32

/* An item is two numbers: a above its kind, and a value. */
#define FWTRACE_WIRE_ITEM_KIND_BITS 3

enum fwtrace_wire_sample_item {
	/* The values of these two are relative to the last of them, and so are the next two's. */
	FWTRACE_WIRE_ITEM_PC,    /* a is an exception's number, above the FWTRACE_WIRE_PC_ flags */
	FWTRACE_WIRE_ITEM_CODE,  /* a word that points at code, after a words that are left out */
	FWTRACE_WIRE_ITEM_STACK, /* the next word's address; a is an enum fwtrace_wire_stack */
	FWTRACE_WIRE_ITEM_WORD,  /* any other word, after a words that are left out */
	FWTRACE_WIRE_ITEM_NO_PC, /* a sample; a is an enum fwtrace_wire_no_pc */
	FWTRACE_WIRE_ITEM_SET,   /* a is an enum fwtrace_wire_set */
	FWTRACE_WIRE_ITEM_TEXT,  /* piece number a of the next name, first byte lowest */
	FWTRACE_WIRE_ITEM_NAMED, /* a is the name's length, above an enum fwtrace_wire_named */
};

#define FWTRACE_WIRE_PC_HAS_STACK 1
#define FWTRACE_WIRE_PC_IS_CRASH  2
#define FWTRACE_WIRE_PC_FLAG_BITS 2

/* A sample's first words: the link register, and two that may be frame pointers. */
#define FWTRACE_WIRE_SAMPLE_REGISTERS 3

enum fwtrace_wire_stack {
	FWTRACE_WIRE_STACK_CURRENT,
	FWTRACE_WIRE_STACK_PROCESS, /* a Cortex-M's, under a handler */
	FWTRACE_WIRE_SAMPLE_STACKS,
	/* Plus the words left out: the words up to this address are the previous sample's. */
	FWTRACE_WIRE_STACK_REPEAT = FWTRACE_WIRE_SAMPLE_STACKS
};

enum fwtrace_wire_no_pc {
	FWTRACE_WIRE_NO_PC_ASLEEP,
	FWTRACE_WIRE_NO_PC_PROHIBITED,
	FWTRACE_WIRE_NO_PC_MASKED,
	FWTRACE_WIRE_NO_PC_HALTED,
	FWTRACE_WIRE_NO_PC_UNEXPLAINED,
};

enum fwtrace_wire_set {
	FWTRACE_WIRE_SET_TASK,
	FWTRACE_WIRE_SET_DROPPED, /* so many samples were dropped here */
};

#define FWTRACE_WIRE_OTHER_TASKS 0xffffu /* the number of every task that has none of its own */

enum fwtrace_wire_named {
	FWTRACE_WIRE_NAMED_TASK,     /* the running one */
	FWTRACE_WIRE_NAMED_CRASH,    /* its reason; registers follow, and then its PC and stack */
	FWTRACE_WIRE_NAMED_REGISTER, /* with its value */
};

#define FWTRACE_WIRE_NAMED_BITS 2
