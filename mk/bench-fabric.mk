.PHONY: bench-fabric
bench-fabric: build ## Measure the exporter against 51 and 512 simulated switches, in 16 minutes (BENCH_FLAGS=--help)
	$(GO_BUILD) -o bin/bench/ ./test/bench/fabric ./test/bench/fabric/bare
	bin/bench/fabric --exporter=bin/roce_exporter --bare=bin/bench/bare $(BENCH_FLAGS)

SOAK ?= 10m

.PHONY: soak
soak: ## Run the exporter through its faults for ten minutes, and check that it leaks nothing (SOAK=10m)
	go test -count=1 -v -timeout=0 -run=TestSoak ./test/soak -soak=$(SOAK)
