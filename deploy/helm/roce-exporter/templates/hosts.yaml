{{- if .Values.hosts.enabled }}
{{- $hosts := dict "root" $ "part" "hosts" "program" "roce_exporter" "fields" (dict "NODE" "spec.nodeName")
      "args" (list "--path.sysfs=/host/sys" "--system.name=$(NODE)") }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "roce.metadata" $hosts | nindent 2 }}
spec:
  updateStrategy:
    rollingUpdate: {maxUnavailable: 10%}
  {{- include "roce.pod" $hosts | nindent 2 }}
---
{{ include "roce.configMap" $hosts }}
---
{{ include "roce.podMonitor" $hosts }}
{{- end }}
