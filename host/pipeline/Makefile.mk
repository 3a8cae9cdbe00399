lib-srcs += host/pipeline/pipeline.c
