# RoCEIncident: the diagnosis's incidents, one alert for each cause. Its labels are only the origin,
# so that it stays the same alert as kind, confidence and victims change.
groups:
  - name: roce-incidents
    interval: 2s
    rules:
      # The ports of each incident, the origin among them. Here `system` and `port` are the affected port.
      - record: incident_port:roce_diagnosed:info
        expr: |
          group by (cluster, origin_system, origin_port, priority, severity, system, port) (
            label_replace(label_replace(label_replace(label_replace(
                group by (cluster, system, port, priority, severity, affected_system, affected_port) (
                    group by (cluster, system, port, priority, affected_system, affected_port) (roce_incident_port_info)
                  * on (cluster, system, port, priority) group_left (severity)
                    (
                      group by (cluster, system, port, priority, severity) (roce_incident_info{severity="page"})
                      or ignoring (severity) group by (cluster, system, port, priority, severity) (roce_incident_info{severity="ticket"})
                    )
                )
              or
                label_replace(label_replace(
                  group by (cluster, system, port, priority, severity) (roce_incident_info),
                "affected_system", "$1", "system", "(.*)"), "affected_port", "$1", "port", "(.*)"),
            "origin_system", "$1", "system", "(.*)"), "origin_port", "$1", "port", "(.*)"),
            "system", "$1", "affected_system", "(.*)"), "port", "$1", "affected_port", "(.*)")
          )

      # An incident keeps a port for as long as the port would raise an alert of its own, unless
      # another incident takes it. So a diagnosis that stops, or closes first, causes no second page.
      - record: incident_port:roce_open:info
        expr: |
          incident_port:roce_diagnosed:info
          or (
            incident_port:roce_open:info
            and on (system, port) (
              port_priority:roce_stopped:info
              or port_priority:roce_stalled:seconds
              or port_priority:roce_slow_receiver:ratio
              or port_priority:roce_pause_spreading:ratio
            )
            unless on (system, port, priority, severity) incident_port:roce_diagnosed:info
          )

      # Ports whose own alerts of this severity give way to an incident.
      - record: port:roce_explained:info
        expr: group by (system, port, severity) (incident_port:roce_open:info) unless on (system, port) port:roce_paged:info

      - record: incident:roce_open:info
        expr: |
          group by (cluster, system, port, priority, severity) (
            label_replace(label_replace(
              group by (cluster, origin_system, origin_port, priority, severity) (incident_port:roce_open:info),
            "system", "$1", "origin_system", "(.*)"), "port", "$1", "origin_port", "(.*)")
          )

      - alert: RoCEIncident
        expr: |
          incident:roce_open:info{severity="page"}
          unless on (cluster, system, port, priority) (
            incident:roce_open:info
            and on (system, port) max_over_time(port:roce_paged:info[5m])
            unless on (cluster, system, port, priority) ALERTS{alertname="RoCEIncident", alertstate="firing", severity="page"}
          )
        keep_firing_for: 1m
        labels:
          severity: page
        annotations: &incident
          summary: >-
            {{ with printf "topk(1, timestamp(roce_incident_info{system=%q,port=%q,priority=%q}))" $labels.system $labels.port $labels.priority | query }}
            {{- with first . }}{{ reReplaceAll "[-_]" " " .Labels.kind }} ({{ .Labels.confidence }} confidence){{ end }}
            {{- else }}Incident{{ end }} {{ with $labels.system }}at {{ . }}{{ else }}inside the fabric{{ end }}{{ with $labels.port }} {{ . }}{{ end }}
            {{- with $labels.priority }}, priority {{ . }}{{ end }}
          description: >-
            Origin: {{ or $labels.system "inside the fabric, where nothing is seen" }}{{ with $labels.port }} {{ . }}{{ end }}.
            {{- with printf "group by (affected_system, affected_port) (roce_incident_port_info{system=%q,port=%q,priority=%q,role='victim'})" $labels.system $labels.port $labels.priority | query }}
            Victims ({{ len . }}):
            {{- range $i, $victim := sortByLabel "affected_system" (sortByLabel "affected_port" .) }}
            {{- if lt $i 20 }}{{ if $i }},{{ end }} {{ $victim.Labels.affected_system }} {{ $victim.Labels.affected_port }}{{ else if eq $i 20 }} and more{{ end }}
            {{- end }}.{{ end }}
          runbook: '{{ range query "config:roce_repository:info" }}{{ .Labels.url }}{{ end }}docs/runbook.md#roceincident'
          dashboard: '{{ range query "config:roce_grafana:info" }}{{ .Labels.url }}{{ end }}/d/roce-fabric'

      - alert: RoCEIncident
        expr: |
          incident:roce_open:info{severity="ticket"}
          unless on (system, port, priority) incident:roce_open:info{severity="page"}
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: ticket
        annotations: *incident
