.PHONY: scorecard
scorecard: ## Score the rules and the diagnosis on simulated faults (minutes; SCORECARD_FLAGS=...)
	go run ./cmd/roce_lab scorecard $(or $(SCORECARD_FLAGS),--seeds=reporting)

.PHONY: bench-diagnose
bench-diagnose: ## Measure a diagnosis of 32,768 ports against a tenth of them, alone and with its queries
	go test -run '^$$' -bench Scale -benchtime 20x ./internal/diagnose
	go test -run '^$$' -bench Scale -benchtime 1x -timeout 30m ./internal/history
