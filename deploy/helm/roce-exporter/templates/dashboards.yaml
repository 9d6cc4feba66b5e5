{{- if .Values.dashboards.enabled }}
{{- range $path, $_ := .Files.Glob "dashboards/*.json" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "roce.metadata" (dict "root" $ "part" (base $path | trimSuffix ".json" | trimPrefix "roce-" | print "dashboard-") "labels" $.Values.dashboards.labels) | nindent 2 }}
data:
  {{ base $path }}: {{ $.Files.Get $path | toJson }}
{{- else }}
{{- fail "the chart has no dashboards: use it in place in a clone, or pack it with `make chart`" }}
{{- end }}
{{- end }}
