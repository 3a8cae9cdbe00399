$(eval $(call unit-test,tests/view/timeline/timeline_test,tests/filter/script.c))
