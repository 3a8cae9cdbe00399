$(eval $(call unit-test,tests/image/address_map_test))
