$(eval $(call unit-test,tests/analysis/schedule/schedule_test,tests/support/script.c))
