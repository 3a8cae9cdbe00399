lib-srcs += host/pipeline/pipeline.c host/pipeline/stamps.c
