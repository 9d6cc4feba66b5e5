.PHONY: dashboards bench-dashboards
dashboards: ## Generate the Grafana dashboards' JSON from its Go source
	go run ./dashboards dashboards

bench-dashboards: ## Count the samples that the fabric dashboard reads with 1,000 hosts (minutes)
	go test ./dashboards -run '^$$' -bench . -benchtime 1x -timeout 30m
