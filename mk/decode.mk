FUZZTIME ?= 3s
FUZZ_TARGETS := switch/internal/decode:FuzzResponse switch/internal/decode:FuzzJSONTree switch/internal/decode:FuzzScanner \
	switch/internal/table:FuzzTableFile switch/internal/nxapi:FuzzParse switch:FuzzReplay

.PHONY: fuzz
fuzz: ## Fuzz each of our decoders (FUZZTIME=3s for each)
	@set -e; for target in $(FUZZ_TARGETS); do \
		echo "$$target"; \
		go test -run '^$$' -fuzz "^$${target#*:}$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1s "./$${target%:*}"; \
	done

.PHONY: bench-decode
bench-decode: ## Time the gNMI decoder alone, for profiles
	go test -run '^$$' -bench . ./switch/internal/decode
