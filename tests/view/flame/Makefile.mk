$(eval $(call unit-test,tests/view/flame/flame_test,tests/support/script.c))
