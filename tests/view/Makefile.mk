$(eval $(call unit-test,tests/view/amount_test))
$(eval $(call unit-test,tests/view/live/plain_text_test))
