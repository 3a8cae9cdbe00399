# For other people's makefiles: compile CORESIGHT_SOURCES with CORESIGHT_INCLUDES, and link with
# --gc-sections to drop what goes unused.
CORESIGHT_DIR := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
CORESIGHT_SOURCES := $(sort $(wildcard $(CORESIGHT_DIR)/*.c))
CORESIGHT_INCLUDES := -I$(CORESIGHT_DIR) -I$(dir $(CORESIGHT_DIR))trace
