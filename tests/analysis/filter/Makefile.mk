$(eval $(call unit-test,tests/analysis/filter/filter_test,tests/support/script.c))
