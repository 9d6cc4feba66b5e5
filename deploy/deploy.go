// Package deploy holds the shipped configs, so that the demo runs on them from any folder.
package deploy

import "embed"

// Monitoring is the configs, rules and templates of Prometheus and Alertmanager.
//
//go:embed prometheus/*.yml alertmanager/*.yml alertmanager/*.tmpl
var Monitoring embed.FS
