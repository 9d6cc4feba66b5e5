FUZZTIME ?= 5s

.PHONY: fuzz-decode
fuzz-decode: ## Fuzz the gNMI decoder and the table format (FUZZTIME=5s for each target)
	@set -e; for target in decode:FuzzJSONTree decode:FuzzNotification decode:FuzzScanner table:FuzzTableFile; do \
		go test -run '^$$' -fuzz "^$${target#*:}$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1s "./switch/internal/$${target%:*}"; \
	done

.PHONY: bench-decode
bench-decode: ## Measure the gNMI decoder's CPU against a bare client, and its memory a series
	go test -run '^$$' -bench 'Updates|Fabric' -benchtime 3s ./switch/internal/decode
