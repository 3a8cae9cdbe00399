$(BUILD)/obj/tests/%.o: HOST_CPPFLAGS += -Itests
$(LINT)/tests/%.tidy: HOST_CPPFLAGS += -Itests
