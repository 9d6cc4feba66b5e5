NODE_EXPORTER_VERSION := v1.13.1
NODE_EXPORTER := .tools/node_exporter-$(NODE_EXPORTER_VERSION)/node_exporter

# `go install` with a version builds from node_exporter's own go.mod, and leaves ours alone.
$(NODE_EXPORTER):
	CGO_ENABLED=0 GOBIN=$(abspath $(@D)) go install github.com/prometheus/node_exporter@$(NODE_EXPORTER_VERSION)

.PHONY: bench-host
bench-host: $(NODE_EXPORTER) ## Measure CPU, memory and firmware calls on a host, beside node_exporter (5 min)
	CGO_ENABLED=0 go build -o bin/bench/roce_exporter ./cmd/roce_exporter
	CGO_ENABLED=0 go build -o bin/bench/bench-host ./test/bench/host
	@bin/bench/bench-host -roce-exporter=bin/bench/roce_exporter -node-exporter=$(NODE_EXPORTER)
	@RDMA_VM_TIMEOUT=1200 test/kernel/rdma-vm -f bin/bench/roce_exporter -f bin/bench/bench-host -f $(NODE_EXPORTER) test/bench/host/guest.sh
