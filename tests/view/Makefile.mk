$(eval $(call unit-test,tests/view/amount_test))
