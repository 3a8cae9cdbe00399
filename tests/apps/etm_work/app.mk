# The model answers at once or never, so a long wait only slows the tests of failures.
fw-cflags-firmware/coresight/ += -DCORESIGHT_POLL_LIMIT=1000
