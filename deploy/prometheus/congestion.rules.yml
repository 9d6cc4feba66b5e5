# Pause that slows traffic without stopping it. Rates are over 2m30s, which holds two scrapes at
# 60 s, so one burst cannot meet a `for` of 3m.
groups:
  - name: roce-congestion
    interval: 30s
    rules:
      # Which ports see pause at all. Frames stand in only where a port gives no time.
      - record: port_priority:roce_pause:rate2m30s
        labels: {direction: received, signal: time}
        expr: max by (cluster, system, port, priority) (rate(roce_pfc_pause_received_seconds_total[2m30s]) > scalar(threshold:roce_paused_notice:ratio) / 10)
      - record: port_priority:roce_pause:rate2m30s
        labels: {direction: sent, signal: time}
        expr: max by (cluster, system, port, priority) (rate(roce_pfc_pause_sent_seconds_total[2m30s]) > scalar(threshold:roce_paused_notice:ratio) / 10)
      - record: port_priority:roce_pause:rate2m30s
        labels: {direction: received, signal: frames}
        expr: |
          max by (cluster, system, port, priority) (rate(roce_pfc_frames_received_total[2m30s]) > 2)
          unless on (cluster, system, port, priority) roce_pfc_pause_received_seconds_total
          or port:roce_pfc_priority:info * on (cluster, system, port) group_left ()
            max by (cluster, system, port) (rate(roce_port_pfc_frames_received_total[2m30s]) > 2)
      - record: port_priority:roce_pause:rate2m30s
        labels: {direction: sent, signal: frames}
        expr: |
          max by (cluster, system, port, priority) (rate(roce_pfc_frames_sent_total[2m30s]) > 2)
          unless on (cluster, system, port, priority) roce_pfc_pause_sent_seconds_total
          or port:roce_pfc_priority:info * on (cluster, system, port) group_left ()
            max by (cluster, system, port) (rate(roce_port_pfc_frames_sent_total[2m30s]) > 2)

      # The paused share where it is measured. From frames, the most that it can be.
      - record: port_priority:roce_paused_at_most:ratio
        expr: |
          max without (signal) (
            port_priority:roce_pause:rate2m30s{signal="time"} < 2.5
            or clamp_max(
              port_priority:roce_pause:rate2m30s{signal="frames"} * 65535 * 64
              / on (cluster, system, port) group_left () max by (cluster, system, port) (roce_port_speed_bytes_per_second > 0),
            1)
          ) >= scalar(threshold:roce_paused_notice:ratio)
          unless on (system, port) roce_port_profile_info{mode="ignore"}

      # Switches short of buffer: they pause a peer or, where PFC is not meant to run, they drop.
      - record: system_priority:roce_pressed:info
        expr: |
          group by (system, priority) (
            port_priority:roce_paused_at_most:ratio{direction="sent"}
            or label_replace(
              group by (peer_system, priority) (
                port_priority:roce_paused_at_most:ratio{direction="received"} * on (system, port) group_left (peer_system) port:roce_peer:info
              ),
            "system", "$1", "peer_system", "(.*)")
            or port_priority:roce_dropping:info and on (system, port) roce_port_profile_info{mode="ecn-only"}
          )
          and on (system) system:roce_switch:info
      - record: port:roce_utilisation:ratio
        expr: |
          (
            max by (cluster, system, port) (rate(roce_port_sent_bytes_total[2m30s]) and on (system) system:roce_switch:info)
            or sum without (queue) (max by (cluster, system, port, queue) (rate(roce_queue_sent_bytes_total[2m30s])))
          )
          / max by (cluster, system, port) (roce_port_speed_bytes_per_second > 0)
          and on (system) (system_priority:roce_pressed:info or port_priority:roce_paused_at_most:ratio)
      # Queues that hold a backlog nine tenths of the time.
      - record: port_priority:roce_backlog:info
        expr: |
          group by (cluster, system, port, priority) (
            port_priority:roce_carried:info
            and on (system, port, queue) quantile_over_time(0.1, roce_queue_depth_bytes[2m30s]) >= scalar(threshold:roce_backlog:bytes)
          )

      # The paused share where it is proved. A port that gives only frames is convicted by lost
      # progress: while it has a backlog and does not send, it is paused.
      - record: port_priority:roce_paused:ratio
        expr: |
          min without (part) (
            port_priority:roce_paused_at_most:ratio and ignoring (signal) port_priority:roce_pause:rate2m30s{signal="time"}
            or (
              port_priority:roce_paused_at_most:ratio{direction="received"}
              or label_replace(
                group without (signal) (port_priority:roce_pause:rate2m30s{direction="received", signal="frames"})
                * on (cluster, system, port) group_left () (scalar(threshold:roce_full:ratio) - port:roce_utilisation:ratio),
              "part", "unused", "", "")
              and ignoring (part) port_priority:roce_paused_at_most:ratio
            )
            and on (cluster, system, port, priority) port_priority:roce_backlog:info
            and on (cluster, system, port) port:roce_utilisation:ratio
          ) >= scalar(threshold:roce_paused_ticket:ratio)

      # Full switch ports that are not themselves paused, on a priority that the switch is short of buffer for.
      - record: port_priority:roce_congested:info
        expr: |
          port_priority:roce_carried:info
          and on (system, priority) system_priority:roce_pressed:info
          and on (cluster, system, port) port:roce_utilisation:ratio >= scalar(threshold:roce_full:ratio)
          unless on (cluster, system, port, priority) port_priority:roce_paused:ratio{direction="received"}
          unless on (cluster, system, port, queue) max_over_time(roce_queue_depth_bytes[2m30s]) == 0
          unless on (cluster, system, port, queue)
            max by (cluster, system, port, queue) (rate(roce_queue_sent_bytes_total[2m30s]) and on (system, port) port:roce_utilisation:ratio)
            < on (cluster, system, port) group_left ()
              scalar(threshold:roce_queue_busy:ratio) * max by (cluster, system, port) (roce_port_speed_bytes_per_second)

      # A NIC that pauses its switch...
      - record: port_priority:roce_slow_receiver:ratio
        labels: {role: origin}
        expr: |
          max without (direction) (
            port_priority:roce_paused:ratio{direction="sent"}
            unless on (system) system:roce_switch:info
            unless on (system, port) port_priority:roce_stopped_lately:info{direction="sent"}
          )
      # ...or, where the NIC does not show it, the switch port that faces it. On a switch with LLDP
      # neighbours, a port that has none is taken to face a host.
      - record: port_priority:roce_slow_receiver:ratio
        labels: {role: blocked}
        expr: |
          max by (cluster, system, port, priority) (
            (
              port_priority:roce_paused:ratio{direction="received"} * on (system, port) group_left (peer_system, peer_port) port:roce_peer:info
              or on (system, port) (
                port_priority:roce_paused:ratio{direction="received"}
                and on (system) port:roce_peer:info
                unless on (priority) port_priority:roce_slow_receiver:ratio{role="origin"}
                unless on (cluster, priority) cluster_priority:roce_storming:info
              )
            )
            and on (system) system:roce_switch:info
            unless on (system, port) port_priority:roce_stopped_lately:info
            unless on (peer_system) label_replace(system:roce_switch:info, "peer_system", "$1", "system", "(.*)")
            unless on (peer_system, peer_port) label_replace(label_replace(
              group by (system, port) (port_priority:roce_slow_receiver:ratio{role="origin"} or port_priority:roce_stopped_lately:info),
            "peer_system", "$1", "system", "(.*)"), "peer_port", "$1", "port", "(.*)")
          )

      # Ports paused by a switch. Where PFC alone is the design, senders are meant to be paused, and
      # only pause between switches counts.
      - record: port_priority:roce_held_back:ratio
        expr: |
          (
            port_priority:roce_paused:ratio{direction="received"} * on (system, port) group_left (peer_system) port:roce_peer:info
            or on (system, port) port_priority:roce_paused:ratio{direction="received"}
          )
          unless on (system, port) port_priority:roce_slow_receiver:ratio{role="blocked"}
          unless on (system, port) (roce_port_profile_info{mode="pfc-only"} unless on (system) system:roce_switch:info)
      # The congested port, with the worst share that its switch imposes. A switch that is itself paused
      # may only be passing on a storm or a slow receiver...
      - record: port_priority:roce_pause_spreading:ratio
        labels: {role: congested}
        expr: |
          max without (queue) (port_priority:roce_congested:info)
          * on (system, priority) group_left ()
          max by (system, priority) (
            label_replace(max by (peer_system, priority) (port_priority:roce_held_back:ratio), "system", "$1", "peer_system", "(.*)")
            or (port_priority:roce_paused:ratio{direction="sent"} unless on (system, port) roce_port_profile_info{mode="pfc-only"})
          )
          unless on (system, priority) (
            port_priority:roce_paused_at_most:ratio{direction="received"} and on (priority) port_priority:roce_slow_receiver:ratio
            or port_priority:roce_paused_at_most:ratio{direction="received"} and on (cluster, priority) cluster_priority:roce_storming:info
            or port_priority:roce_stopped_lately:info
          )
      # ...or, when no cause is in sight, the victims.
      - record: port_priority:roce_pause_spreading:ratio
        labels: {role: victim}
        expr: |
          max by (cluster, system, port, priority) (port_priority:roce_held_back:ratio)
          unless on (priority) (port_priority:roce_slow_receiver:ratio or port_priority:roce_pause_spreading:ratio{role="congested"})
          unless on (cluster, priority) cluster_priority:roce_storming:info
      # Switch ports that another switch pauses badly: traffic that has nothing to do with the congestion waits there too.
      - record: port_priority:roce_fabric_held_back:ratio
        expr: |
          port_priority:roce_held_back:ratio >= scalar(threshold:roce_paused_page:ratio)
          and on (system) system:roce_switch:info
          and on (peer_system) label_replace(system:roce_switch:info, "peer_system", "$1", "system", "(.*)")
          unless on (system, port) roce_port_profile_info{mode="pfc-only"}

      - alert: RoCESlowReceiver
        expr: |
          port_priority:roce_slow_receiver:ratio >= scalar(threshold:roce_paused_page:ratio)
          and on (priority) (
            port_priority:roce_paused_at_most:ratio{direction="sent"} and on (system) system:roce_switch:info
            or port_priority:roce_paused_at_most:ratio{direction="received"} unless on (system) system:roce_switch:info
          ) >= scalar(threshold:roce_paused_ticket:ratio)
          unless on (system, port) port:roce_explained:info{severity="page"}
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: page
        annotations: &slow_receiver
          summary: >-
            Slow receiver: {{ $labels.system }} {{ $labels.port }}
            {{ if eq $labels.role "origin" }}pauses its switch{{ else }}is paused by the host on it{{ end }}
            for {{ $value | humanizePercentage }} of the time on priority {{ $labels.priority }}
          description: The NIC cannot hand data to its host as fast as it arrives. Check PCIe width and speed, ACS and IOMMU settings, and NUMA placement.
          runbook: '{{ range query "config:roce_repository:info" }}{{ .Labels.url }}{{ end }}docs/runbook.md#roceslowreceiver'
          dashboard: '{{ range query "config:roce_grafana:info" }}{{ .Labels.url }}{{ end }}/d/roce-cable?var-system={{ urlquery $labels.system }}&var-port={{ urlquery $labels.port }}'
      - alert: RoCESlowReceiver
        expr: port_priority:roce_slow_receiver:ratio unless on (system, port) port:roce_explained:info
        for: 3m
        labels:
          severity: ticket
        annotations: *slow_receiver

      - alert: RoCEPauseSpreading
        expr: |
          (
            port_priority:roce_pause_spreading:ratio{role="congested"}
              and on (system, priority) label_replace(
                group by (peer_system, priority) (port_priority:roce_fabric_held_back:ratio), "system", "$1", "peer_system", "(.*)"
              )
            or port_priority:roce_pause_spreading:ratio{role="victim"} and on (system, port, priority) port_priority:roce_fabric_held_back:ratio
          )
          unless on (system, port) port:roce_explained:info{severity="page"}
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: page
        annotations: &pause_spreading
          summary: >-
            Pause is spreading: {{ $labels.system }} {{ $labels.port }}
            {{ if eq $labels.role "congested" }}is congested, and its switch pauses senders{{ else }}is paused{{ end }}
            for {{ $value | humanizePercentage }} of the time on priority {{ $labels.priority }}
          description: >-
            {{ with query "group by (broken_link) (port_priority:roce_dcqcn_broken:rank)" }}DCQCN is broken ({{ first . | label "broken_link" }}): mend that first.
            {{- else }}Senders are not slowing down in time. Check ECN thresholds, buffer sharing and job placement.{{ end }}
          runbook: '{{ range query "config:roce_repository:info" }}{{ .Labels.url }}{{ end }}docs/runbook.md#rocepausespreading'
          dashboard: '{{ range query "config:roce_grafana:info" }}{{ .Labels.url }}{{ end }}/d/roce-cable?var-system={{ urlquery $labels.system }}&var-port={{ urlquery $labels.port }}'
      - alert: RoCEPauseSpreading
        expr: port_priority:roce_pause_spreading:ratio unless on (system, port) port:roce_explained:info
        for: 3m
        labels:
          severity: ticket
        annotations: *pause_spreading

      - record: port:roce_global_pause:rate2m30s
        expr: |
          max by (cluster, system, port) (rate(roce_global_pause_frames_sent_total[2m30s]) > 0 or rate(roce_global_pause_frames_received_total[2m30s]) > 0)
          unless on (system, port) (roce_port_profile_info{mode="ignore"} or roce_port_info{role="management"})
      - alert: RoCEGlobalPause
        expr: |
          port:roce_global_pause:rate2m30s
          and on (system, port) (
            rate(roce_global_pause_sent_seconds_total[2m30s]) >= scalar(threshold:roce_paused_page:ratio)
            or rate(roce_global_pause_received_seconds_total[2m30s]) >= scalar(threshold:roce_paused_page:ratio)
          )
          unless on (system, port) port:roce_explained:info{severity="page"}
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: page
        annotations: &global_pause
          summary: "Global pause stops every priority on {{ $labels.system }} {{ $labels.port }}"
          description: The cable carries 802.3x pause frames. Turn global pause off and PFC on, at both ends.
          runbook: '{{ range query "config:roce_repository:info" }}{{ .Labels.url }}{{ end }}docs/runbook.md#roceglobalpause'
          dashboard: '{{ range query "config:roce_grafana:info" }}{{ .Labels.url }}{{ end }}/d/roce-cable?var-system={{ urlquery $labels.system }}&var-port={{ urlquery $labels.port }}'
      - alert: RoCEGlobalPause
        expr: port:roce_global_pause:rate2m30s
        for: 3m
        labels:
          severity: ticket
        annotations: *global_pause

      - alert: RoCEStormWarning
        expr: |
          group by (cluster, system, port) (increase(roce_storm_protection_warnings_total[10m]) > 0)
          unless on (system, port) (
            increase(roce_storm_protection_events_total[15m]) > 0
            or max_over_time(port_priority:roce_stopped_lately:info{direction="sent"}[10m])
            or roce_port_profile_info{mode="ignore"}
          )
        for: 1m
        labels:
          severity: ticket
        annotations:
          summary: "{{ $labels.system }} {{ $labels.port }} paused its switch for nearly the whole storm-protection timeout"
          description: The NIC's receive path stopped and then recovered. Look in the host's kernel log for PCIe or firmware errors.
          runbook: '{{ range query "config:roce_repository:info" }}{{ .Labels.url }}{{ end }}docs/runbook.md#rocestormwarning'
          dashboard: '{{ range query "config:roce_grafana:info" }}{{ .Labels.url }}{{ end }}/d/roce-cable?var-system={{ urlquery $labels.system }}&var-port={{ urlquery $labels.port }}'
