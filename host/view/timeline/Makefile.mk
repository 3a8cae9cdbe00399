lib-srcs += host/view/timeline/timeline.c
