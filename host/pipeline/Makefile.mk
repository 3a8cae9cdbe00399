lib-srcs += $(addprefix host/pipeline/,pipeline.c record_decoders.c stamps.c)
