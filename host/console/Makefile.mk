lib-srcs += host/console/console.c host/console/syntax.c
