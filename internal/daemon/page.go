package daemon

import "net/http"

// page serves every path that no other route has.
func (d *Daemon) page() http.Handler {
	routes := http.NewServeMux()
	routes.Handle("GET /{$}", http.RedirectHandler("metrics", http.StatusFound))
	return routes
}
