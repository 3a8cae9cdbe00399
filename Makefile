# The one entry point. Each directory lists its own sources in a Makefile.mk fragment.

VERSION := 0.2.0
BUILD ?= build$(if $(SANITIZE),/sanitize)
BIN := $(BUILD)/bin
SHARED ?= ../shared

# Debian's modules (pytest, Kconfiglib) belong to its own interpreter, whatever is first on PATH.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
JOBS ?= $(shell nproc)
# For targets that install packages first: the second make sees what the first one installed.
SUBMAKE = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))
Q := $(if $(V),,@)

# Searching the tree and reading dependency files takes longer than all else in an up-to-date
# `make run`, so it is done only for the goals that need it.
goals-lint := $(filter lint format $(BUILD)/lint/%,$(MAKECMDGOALS))
goals-host := $(filter-out firmware run menuconfig defconfig,$(or $(MAKECMDGOALS),all))

MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:
.PHONY: all clean

all: tools

include host/Makefile.mk
include util/Makefile.mk
include $(wildcard firmware/Makefile.mk)
include tests/Makefile.mk

clean:
	rm -rf $(BUILD) util/genprof/genprof
