$(eval $(call unit-test,tests/filter/filter_test,tests/filter/script.c))
