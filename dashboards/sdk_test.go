package main

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	sdktable "github.com/grafana/grafana-foundation-sdk/go/table"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

// sdkComplaints returns what the SDK's strict decoder and its validation find. The strict decoder
// returns an error with no text when all is well, and then leaves the panels out, so Validate gets its own copy.
func sdkComplaints(t *testing.T, content []byte) string {
	t.Helper()
	var strict, whole dashboard.Dashboard //nolint:staticcheck // The schema that the files are in.
	var complaints []string
	for _, err := range []error{strict.UnmarshalJSONStrict(content), json.Unmarshal(content, &whole), whole.Validate()} {
		if err != nil && err.Error() != "" {
			complaints = append(complaints, err.Error())
		}
	}
	return strings.Join(complaints, "\n")
}

func TestSDKAcceptsTheJSON(t *testing.T) {
	sdk := cog.NewRuntime()
	sdk.RegisterDataqueryVariant(prometheus.VariantConfig())
	sdk.RegisterPanelcfgVariant(stat.VariantConfig())
	sdk.RegisterPanelcfgVariant(sdktable.VariantConfig())
	sdk.RegisterPanelcfgVariant(timeseries.VariantConfig())
	for _, uid := range uids {
		if complaints := sdkComplaints(t, read(t, uid+".json")); complaints != "" {
			t.Errorf("%s: %s", uid, complaints)
		}
	}

	// The check must reach into panels, their options and their queries.
	for good, bad := range map[string]string{
		`"gridPos"`: `"gridpos"`, `"w": 4`: `"w": 25`, `"showHeader"`: `"showHeaders"`, `"spanNulls"`: `"spanNull"`, `"legendFormat"`: `"legend"`,
	} {
		if sdkComplaints(t, bytes.Replace(read(t, "roce-fabric.json"), []byte(good), []byte(bad), 1)) == "" {
			t.Errorf("%s in place of %s goes unnoticed", bad, good)
		}
	}
}
