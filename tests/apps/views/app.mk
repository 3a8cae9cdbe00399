app-cflags += $(if $(SLOW),-DSLOW=1)
