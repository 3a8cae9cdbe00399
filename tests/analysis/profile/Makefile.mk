$(eval $(call unit-test,tests/analysis/profile/profile_test,tests/support/script.c))
