# These need no Unicorn.
$(eval $(call unit-test,tests/util/vboard/resources_test,$(vboard-model-srcs)))
$(eval $(call unit-test,tests/util/vboard/components_test,$(vboard-model-srcs)))

$(LINT)/tests/apps/vboard_poke/%.tidy: LINT_FLAGS += -Itests/apps/etm_work
