app-srcs += tests/apps/etm_work/work.c
app-cflags += -Itests/apps/etm_work
