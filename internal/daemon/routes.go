package daemon

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// Handler returns the daemon's routes.
func (d *Daemon) Handler() http.Handler {
	metrics := newMetrics(d)
	routes := http.NewServeMux()
	routes.HandleFunc("GET /metrics", metrics.serve)
	routes.HandleFunc("GET /metrics/self", metrics.serveOwn)
	routes.HandleFunc("GET /targets", d.serveTargets)
	// Neither depends on a device: an exporter must stay up to report that its devices are down.
	routes.HandleFunc("GET /-/healthy", serveOK)
	routes.HandleFunc("GET /-/ready", serveOK)
	routes.HandleFunc("POST /-/reload", d.serveReload)
	routes.Handle("GET /", d.page())
	return routes
}

func serveOK(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprintln(w, "OK")
}

func (d *Daemon) serveReload(w http.ResponseWriter, r *http.Request) {
	if !d.options.ReloadRoute {
		http.Error(w, "Reloading over HTTP needs --web.enable-lifecycle. SIGHUP always works.", http.StatusForbidden)
		return
	}
	if err := d.Reload(); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	serveOK(w, r)
}

// targetGroup is an entry of Prometheus's HTTP service discovery.
type targetGroup struct {
	Targets []string          `json:"targets"`
	Labels  map[string]string `json:"labels"`
}

// serveTargets lists each target as a scrape of this exporter, at the address by which it was asked.
func (d *Daemon) serveTargets(w http.ResponseWriter, r *http.Request) {
	groups := []targetGroup{}
	for _, name := range d.options.Fleet.Names() {
		groups = append(groups, targetGroup{[]string{r.Host}, map[string]string{"__param_target": name, "instance": name}})
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(groups) // An error means that the client has gone.
}
