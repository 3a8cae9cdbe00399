$(eval $(call unit-test,tests/trace/frame_test,firmware/trace/fwtrace_frame.c))
