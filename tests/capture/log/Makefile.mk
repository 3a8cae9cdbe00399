$(eval $(call unit-test,tests/console/syntax_test))
