$(eval $(call unit-test,tests/model/losses_test))
