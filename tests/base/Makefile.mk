$(eval $(call unit-test,tests/base/ansi_escape_test))
$(eval $(call unit-test,tests/base/text_test))
$(eval $(call unit-test,tests/base/quote_test))
$(eval $(call unit-test,tests/base/json_test))
