$(eval $(call unit-test,tests/view/timeline/timeline_test,tests/support/script.c))
