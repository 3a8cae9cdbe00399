lib-srcs += $(addprefix host/view/lines/,annotate.c annotate_json.c callgrind.c coverage.c \
	coverage_summary.c disassembly.c sources.c)
