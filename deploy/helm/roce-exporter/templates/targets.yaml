{{- range $part, $program := dict "switches" "roce_exporter" "esxi" "roce_exporter_esxi" }}
{{- $values := get $.Values $part }}
{{- if or $values.config.targets (get $values.config "targets-file") }}
{{- $args := list "--system.name=$(POD)" (printf "--shard=$(SHARD)/%d" (int $values.shards)) }}
{{- if eq $part "switches" }}{{ $args = concat $args (include "roce.noHost" $ | splitList " ") }}{{ end }}
{{- $shards := dict "root" $ "part" $part "program" $program "args" $args
      "fields" (dict "POD" "metadata.name" "SHARD" "metadata.labels['apps.kubernetes.io/pod-index']") }}
{{- $name := include "roce.name" $shards }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "roce.metadata" $shards | nindent 2 }}
spec:
  serviceName: {{ $name }}
  replicas: {{ $values.shards }}
  podManagementPolicy: Parallel
  {{- include "roce.pod" $shards | nindent 2 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "roce.metadata" $shards | nindent 2 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "roce.selector" $shards | nindent 4 }}
  ports:
    - {name: http, port: 14791, targetPort: http}
---
{{ include "roce.configMap" $shards }}
---
{{ include "roce.podMonitor" $shards }}
{{- with $.Values.monitors }}
{{- if .enabled }}
---
# One scrape for each target, from the shard that holds it.
apiVersion: monitoring.coreos.com/v1alpha1
kind: ScrapeConfig
metadata:
  {{- include "roce.metadata" (merge (dict "labels" .labels) $shards) | nindent 2 }}
spec:
  honorLabels: true
  scrapeInterval: {{ .interval }}
  scrapeTimeout: {{ .scrapeTimeout }}
  scheme: {{ include "roce.scheme" $shards | upper }}
  {{- include "roce.access" $shards | indent 2 }}
  httpSDConfigs:
    {{- range until (int $values.shards) }}
    - url: {{ include "roce.scheme" $shards }}://{{ $name }}-{{ . }}.{{ $name }}.{{ $.Release.Namespace }}.svc:14791/targets
      {{- include "roce.access" $shards | indent 6 }}
    {{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
