$(eval $(call unit-test,tests/decode/coresight/protocol_test))
