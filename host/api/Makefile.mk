lib-srcs += host/api/reader.c
