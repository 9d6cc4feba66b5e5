.PHONY: scorecard
scorecard: ## Score the rules and the diagnosis on simulated faults (minutes; SCORECARD_FLAGS=...)
	go run ./cmd/roce_lab scorecard $(or $(SCORECARD_FLAGS),--seeds=reporting)
