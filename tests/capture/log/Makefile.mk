$(eval $(call unit-test,tests/capture/log/syntax_test))
$(eval $(call unit-test,tests/capture/log/dump_block_test,firmware/trace/fwtrace_frame.c))
$(eval $(call unit-test,tests/capture/log/call_run_test))
