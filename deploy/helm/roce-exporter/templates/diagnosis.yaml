{{- with .Values.diagnosis.prometheusURL }}
{{- if regexMatch `^[^/]*//[^/]*@` . }}
{{- fail "diagnosis.prometheusURL cannot hold a login: name a Secret in diagnosis.secrets, and pass --prometheus.config.file in diagnosis.extraArgs" }}
{{- end }}
{{- $diagnosis := dict "root" $ "part" "diagnosis" "program" "roce_exporter" }}
{{- $args := list (print "--prometheus.url=" .) (print "--system.name=" (include "roce.name" $diagnosis)) }}
{{- $_ := set $diagnosis "args" (concat $args (include "roce.noHost" $ | splitList " ")) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "roce.metadata" $diagnosis | nindent 2 }}
spec:
  replicas: 1
  {{- include "roce.pod" $diagnosis | nindent 2 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "roce.metadata" $diagnosis | nindent 2 }}
spec:
  selector:
    {{- include "roce.selector" $diagnosis | nindent 4 }}
  ports:
    - {name: http, port: 14791, targetPort: http}
---
{{ include "roce.configMap" $diagnosis }}
---
{{ include "roce.podMonitor" $diagnosis }}
{{- end }}
