$(eval $(call unit-test,tests/view/tree/tree_test,tests/support/script.c))
