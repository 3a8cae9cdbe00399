$(eval $(call unit-test,tests/profile/profile_test,tests/filter/script.c))
