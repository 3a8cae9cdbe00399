# For those who know coreboot's util/genprof: `make` here leaves ./genprof.

ROOT := ../..
BUILD ?= build

.PHONY: genprof clean
genprof:
	@$(ROOT)/util/setup/packages.sh host
	@$(MAKE) --no-print-directory -C $(ROOT) BUILD=$(BUILD) $(BUILD)/bin/genprof
	@cd $(ROOT) && install $(BUILD)/bin/genprof util/genprof/genprof

clean:
	rm -f genprof
