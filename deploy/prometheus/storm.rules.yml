# RoCEPFCStorm and RoCEPFCDeadlock. The rules of the first group run in order, and some read their own
# last result, so keep them together. Each raw selector there is read in full every 5 s: see docs/sizing.md before adding one.
#
# `direction` is that of the pause: "received" stops the port's sending, "sent" stops its peer's.
groups:
  - name: roce-storm
    interval: 5s
    rules:
      # 1. Suspects: ports that may have been paused for half as long as a storm needs, at the last
      # scrape or, lest that scrape fell between two evaluations, on average. A port stays one until
      # a fresh reading clears it. Frames stand in only where a port gives no time: one stops a link
      # for at most 65,535 quanta of 64 bytes. The window holds two scrapes at 60 s.
      - record: port_priority:roce_suspect:info
        expr: |
          group by (cluster, system, port, priority, direction, signal) (
            label_replace(
              label_replace(irate(roce_pfc_pause_received_seconds_total[2m30s]) >= scalar(threshold:roce_storm_paused:ratio) / 2, "direction", "received", "", "")
              or label_replace(irate(roce_pfc_pause_sent_seconds_total[2m30s]) >= scalar(threshold:roce_storm_paused:ratio) / 2, "direction", "sent", "", ""),
            "signal", "time", "", "")
            or label_replace(
              max by (cluster, system, port, priority, direction) (
                label_replace(
                  irate(roce_pfc_frames_received_total[2m30s]) > 0 unless on (system, port, priority) roce_pfc_pause_received_seconds_total
                  or port:roce_pfc_priority:info * on (cluster, system, port) group_left ()
                    max by (cluster, system, port) (irate(roce_port_pfc_frames_received_total[2m30s]) > 0),
                "direction", "received", "", "")
                or label_replace(
                  irate(roce_pfc_frames_sent_total[2m30s]) > 0 unless on (system, port, priority) roce_pfc_pause_sent_seconds_total
                  or port:roce_pfc_priority:info * on (cluster, system, port) group_left ()
                    max by (cluster, system, port) (irate(roce_port_pfc_frames_sent_total[2m30s]) > 0),
                "direction", "sent", "", "")
              ) * 65535 * 64
              / on (cluster, system, port) group_left () max by (cluster, system, port) (roce_port_speed_bytes_per_second > 0)
              >= scalar(threshold:roce_storm_paused:ratio) / 2,
            "signal", "frames", "", "")
            or port_priority:roce_pause:rate2m30s and ignoring (signal) port_priority:roce_paused_at_most:ratio >= scalar(threshold:roce_storm_paused:ratio) / 2
            or port_priority:roce_suspect:info
              and last_over_time(port_priority:roce_counter:current{signal=~"time|frames"}[2m30s])
              unless ignoring (signal) (port_priority:roce_fresh_reading:elapsed_seconds unless port_priority:roce_stalled:seconds)
          )
      - record: port:roce_suspect_speed:bytes_per_second
        expr: max by (cluster, system, port) (roce_port_speed_bytes_per_second and on (system, port) port_priority:roce_suspect:info) > 0

      # 2. Their counters, and the time at which those were read.
      - record: port_priority:roce_counter:current
        labels: {signal: clock}
        expr: |
          0 * group by (cluster, system, port, priority, direction) (port_priority:roce_suspect:info)
          + on (cluster, system) group_left ()
            (
              max by (cluster, system) (roce_switch_last_update_timestamp_seconds)
              or max by (cluster, system) (timestamp(roce_system_info))
              or time() * group by (cluster, system) (port_priority:roce_suspect:info)
            )
      - record: port_priority:roce_counter:current
        labels: {direction: received, signal: time}
        expr: |
          max by (cluster, system, port, priority) (roce_pfc_pause_received_seconds_total
            and on (system, port, priority) port_priority:roce_suspect:info{direction="received", signal="time"})
      - record: port_priority:roce_counter:current
        labels: {direction: sent, signal: time}
        expr: |
          max by (cluster, system, port, priority) (roce_pfc_pause_sent_seconds_total
            and on (system, port, priority) port_priority:roce_suspect:info{direction="sent", signal="time"})
      - record: port_priority:roce_counter:current
        labels: {direction: received, signal: frames}
        expr: |
          (
            max by (cluster, system, port, priority) (roce_pfc_frames_received_total and on (system, port) port:roce_suspect_speed:bytes_per_second)
            or port:roce_pfc_priority:info * on (cluster, system, port) group_left () max by (cluster, system, port) (roce_port_pfc_frames_received_total)
          )
          and on (system, port, priority) port_priority:roce_suspect:info{direction="received", signal="frames"}
      - record: port_priority:roce_counter:current
        labels: {direction: sent, signal: frames}
        expr: |
          (
            max by (cluster, system, port, priority) (roce_pfc_frames_sent_total and on (system, port) port:roce_suspect_speed:bytes_per_second)
            or port:roce_pfc_priority:info * on (cluster, system, port) group_left () max by (cluster, system, port) (roce_port_pfc_frames_sent_total)
          )
          and on (system, port, priority) port_priority:roce_suspect:info{direction="sent", signal="frames"}
      # The bytes that the pause holds back: the priority's, else its queue's.
      - record: port_priority:roce_counter:current
        labels: {direction: received, signal: bytes}
        expr: |
          max by (cluster, system, port, priority) (roce_priority_sent_bytes_total
            and on (system, port, priority) port_priority:roce_suspect:info{direction="received"})
          or
          max by (cluster, system, port, priority) (
              max by (cluster, system, port, queue) (roce_queue_sent_bytes_total
                and on (system, port) port_priority:roce_suspect:info{direction="received"})
            * on (cluster, system, port, queue) group_right ()
              group by (cluster, system, port, priority, queue) (
                  port_priority:roce_suspect:info{direction="received"}
                * on (system, port, priority) group_left (queue) port_priority:roce_other_queue:info
                or on (cluster, system, port, priority)
                  label_replace(port_priority:roce_suspect:info{direction="received"}, "queue", "$1", "priority", "(.*)")
              )
          )
      - record: port_priority:roce_counter:current
        labels: {direction: sent, signal: bytes}
        expr: |
          max by (cluster, system, port, priority) (roce_priority_received_bytes_total
            and on (system, port, priority) port_priority:roce_suspect:info{direction="sent"})
      # Where there are neither, all the port's bytes or its RDMA bytes must do. Frames need them to
      # convict, and a switch needs them to be cleared: a wide incast pauses each sender nearly always.
      - record: port_priority:roce_without_bytes:info
        expr: |
          group without (signal) (
            port_priority:roce_suspect:info{signal="frames"} or port_priority:roce_suspect:info and on (system) system:roce_switch:info
          )
          unless ignoring (signal) port_priority:roce_counter:current{signal="bytes"}
      - record: port_priority:roce_counter:current
        labels: {signal: port_bytes, direction: received}
        expr: |
          port_priority:roce_without_bytes:info{direction="received"} * on (cluster, system, port) group_left ()
          max by (cluster, system, port) (roce_port_sent_bytes_total and on (system, port) port_priority:roce_without_bytes:info)
      - record: port_priority:roce_counter:current
        labels: {signal: port_bytes, direction: sent}
        expr: |
          port_priority:roce_without_bytes:info{direction="sent"} * on (cluster, system, port) group_left ()
          max by (cluster, system, port) (roce_port_received_bytes_total and on (system, port) port_priority:roce_without_bytes:info)
      - record: port:roce_rdma_without_bytes:info
        expr: group by (cluster, system, device, device_port, port) (roce_rdma_port_info and on (system, port) port_priority:roce_without_bytes:info)
      - record: port_priority:roce_counter:current
        labels: {signal: rdma_bytes, direction: received}
        expr: |
          port_priority:roce_without_bytes:info{direction="received"} * on (cluster, system, port) group_left ()
          sum by (cluster, system, port) (
            port:roce_rdma_without_bytes:info * on (cluster, system, device, device_port) group_left ()
            max by (cluster, system, device, device_port) (roce_rdma_sent_bytes_total > 0 and on (system) port:roce_rdma_without_bytes:info)
          )
      - record: port_priority:roce_counter:current
        labels: {signal: rdma_bytes, direction: sent}
        expr: |
          port_priority:roce_without_bytes:info{direction="sent"} * on (cluster, system, port) group_left ()
          sum by (cluster, system, port) (
            port:roce_rdma_without_bytes:info * on (cluster, system, device, device_port) group_left ()
            max by (cluster, system, device, device_port) (roce_rdma_received_bytes_total > 0 and on (system) port:roce_rdma_without_bytes:info)
          )

      # 3. Rates between two fresh readings, whatever the scrape and sample intervals are. A reading
      # is fresh when a sample interval has passed and the pause counter has moved. A counter that
      # stays flat for 75 s is taken to be flat, not slowly refreshed.
      - record: port_priority:roce_fresh_reading:elapsed_seconds
        expr: |
          max without (signal) (port_priority:roce_counter:current{signal="clock"} - port_priority:roce_counter:previous > 0)
          and ignoring (signal) (
            port_priority:roce_counter:current{signal=~"time|frames"} != port_priority:roce_counter:previous
            or port_priority:roce_counter:current{signal="clock"} - port_priority:roce_counter:previous >= 75
          )
          unless ignoring (signal) (
              port_priority:roce_counter:current{signal="clock"} - port_priority:roce_counter:previous
            < on (cluster, system) group_left () 0.9 * max by (cluster, system) (roce_switch_sample_interval_seconds)
          )
      # A counter that fell was reset, and has no rate.
      - record: port_priority:roce_counter:fresh_rate
        expr: |
          (port_priority:roce_counter:current{signal!="clock"} - port_priority:roce_counter:previous >= 0)
          / ignoring (signal) group_left () port_priority:roce_fresh_reading:elapsed_seconds
      # A clock that was set back starts afresh.
      - record: port_priority:roce_counter:previous
        expr: |
          (
            port_priority:roce_counter:previous
            and ignoring (signal) port_priority:roce_counter:current{signal="clock"}
            unless ignoring (signal) port_priority:roce_fresh_reading:elapsed_seconds
            unless ignoring (signal) port_priority:roce_counter:current{signal="clock"} < port_priority:roce_counter:previous
          )
          or port_priority:roce_counter:current

      # 4. For how long each port has been stalled. A paused share far above 1 is a glitch of the
      # counter. A NIC that pauses nearly always is stalled even if it takes a trickle, which is too
      # little to share among its senders.
      - record: port_priority:roce_progress:ratio
        expr: |
          port_priority:roce_counter:fresh_rate{signal=~".*bytes"}
          / on (cluster, system, port) group_left () port:roce_suspect_speed:bytes_per_second
      - record: port_priority:roce_stalled:seconds
        expr: |
          (port_priority:roce_stalled:seconds unless port_priority:roce_fresh_reading:elapsed_seconds)
            and ignoring (signal) port_priority:roce_counter:current{signal="clock"}
          or
          (port_priority:roce_stalled:seconds + port_priority:roce_fresh_reading:elapsed_seconds or port_priority:roce_fresh_reading:elapsed_seconds)
            and ignoring (signal) (
              port_priority:roce_counter:fresh_rate{signal="time"} >= scalar(threshold:roce_storm_paused:ratio) < 2.5
                unless ignoring (signal) (
                  port_priority:roce_progress:ratio >= scalar(threshold:roce_idle:ratio)
                  unless (port_priority:roce_progress:ratio{direction="sent"} < 1 - scalar(threshold:roce_storm_paused:ratio) unless on (system) system:roce_switch:info)
                )
              or
              port_priority:roce_counter:fresh_rate{signal="frames"} * 65535 * 64
                / on (cluster, system, port) group_left () port:roce_suspect_speed:bytes_per_second >= scalar(threshold:roce_storm_paused:ratio)
                and ignoring (signal) port_priority:roce_progress:ratio < scalar(threshold:roce_idle:ratio)
            )

      # 5. Protection events.
      - record: port_queue:roce_watchdog_fired:info
        expr: |
          group by (cluster, system, port, queue) (
            increase(roce_pfc_watchdog_events_total[4m]) > 0
            or max_over_time(port_queue:roce_watchdog_events:new[3m])
            or port_queue:roce_watchdog_stormed:info
          )
      - record: port:roce_storm_protection_fired:info
        expr: group by (cluster, system, port) (increase(roce_storm_protection_events_total[4m]) > 0)

      # 6. Stopped ports. A NIC's event names no priority, so it takes the one that the NIC paused,
      # else those that carry RoCE. Missing data ends no fault: a silent switch keeps its stopped
      # ports, and so does a host that has hung, for as long as others are stalled.
      - record: port_priority:roce_stopped:info
        expr: |
          group by (cluster, system, port, priority, direction) (
            port_priority:roce_stalled:seconds >= scalar(threshold:roce_storm:seconds)
            or label_replace(
              port_queue:roce_watchdog_fired:info * on (system, port, queue) group_left (priority)
                topk by (system, port, queue) (1, port_priority:roce_other_queue:info)
              or on (cluster, system, port, queue)
                label_replace(port_queue:roce_watchdog_fired:info, "priority", "$1", "queue", "(.*)"),
              "direction", "received", "", ""
            )
            or label_replace(
              (
                port_priority:roce_stopped:info{direction="sent"}
                or on (cluster, system, port)
                  port_priority:roce_suspect:info{direction="sent"}
                or on (cluster, system, port)
                  topk by (cluster, system, port) (1, port_priority:roce_pause:rate2m30s{direction="sent"})
                or on (cluster, system, port)
                  (port_priority:roce_carried:info and on (system, port) port:roce_storm_protection_fired:info)
                or on (cluster, system, port)
                  port:roce_storm_protection_fired:info
              )
              and on (cluster, system, port) port:roce_storm_protection_fired:info,
              "direction", "sent", "", ""
            )
            or port_priority:roce_stopped:info and on (cluster, system) max by (cluster, system) (roce_switch_up) == 0
            or port_priority:roce_stopped:info and on (priority) port_priority:roce_stalled:seconds unless on (system) roce_system_info
          )
          unless on (system, port) roce_port_profile_info{mode="ignore"}
      - record: port_priority:roce_stopped:start_time_seconds
        expr: (port_priority:roce_stopped:start_time_seconds and port_priority:roce_stopped:info) or time() * port_priority:roce_stopped:info
      # An origin goes on explaining its victims for longer than their own evidence lasts, or they
      # would page as the storm ends.
      - record: port_priority:roce_stopped_lately:info
        expr: |
          max_over_time(port_priority:roce_stopped:info[6m]) * on (system, port) group_left (peer_system, peer_port) port:roce_peer:info
          or on (cluster, system, port, priority, direction)
            max_over_time(port_priority:roce_stopped:info[6m])
      # Where lesser faults are put down to a storm. A system with no `cluster` may be in any. A port
      # that is stopped only for want of news explains nothing, or a dead switch would mute them for ever.
      - record: cluster_priority:roce_stopped_lately:info
        expr: |
          group by (cluster, priority) (
            port_priority:roce_stopped_lately:info unless on (system) max by (system) (max_over_time(roce_switch_up[6m])) == 0
          )
      - record: cluster_priority:roce_storming:info
        expr: |
          cluster_priority:roce_stopped_lately:info
          or group by (priority) (cluster_priority:roce_stopped_lately:info)
          or cluster_priority:roce_carried:info and on (priority) cluster_priority:roce_stopped_lately:info{cluster=""}

      # 7. Who gets the page. A NIC that sends the pause is an origin. A blocked switch port is the
      # nearest to the origin, unless its peer is such a NIC, or a switch that is itself blocked.
      - record: port_priority:roce_storm_role:info
        labels: {role: origin}
        expr: |
          group by (cluster, system, port, priority) (
            port_priority:roce_stopped_lately:info{direction="sent"} unless on (system) system:roce_switch:info
          )
      - record: port_priority:roce_storm_role:info
        labels: {role: blocked}
        expr: |
          group by (cluster, system, port, priority) (
            port_priority:roce_stopped_lately:info{direction="received"}
            and on (system) system:roce_switch:info
            unless on (peer_system, peer_port) label_replace(label_replace(
              port_priority:roce_storm_role:info{role="origin"},
            "peer_system", "$1", "system", "(.*)"), "peer_port", "$1", "port", "(.*)")
            unless on (peer_system, priority) label_replace(
              port_priority:roce_stopped_lately:info{direction="received"} and on (system) system:roce_switch:info,
            "peer_system", "$1", "system", "(.*)")
          )
      # How many switches lie between each blocked switch and one of those. The count spreads by one
      # hop an evaluation, and its limit ends what would otherwise go round a ring for ever.
      - record: system_priority:roce_storm_distance:hops
        expr: |
          min by (system, priority) (
            0 * port_priority:roce_storm_role:info{role="blocked"}
            or 0 * label_replace(
              group by (peer_system, priority) (port_priority:roce_stopped_lately:info{peer_system!=""} and on (system, port) port_priority:roce_storm_role:info{role="origin"}),
            "system", "$1", "peer_system", "(.*)")
            or port_priority:roce_stopped_lately:info{direction="received"} + on (peer_system, priority) group_left ()
              label_replace(system_priority:roce_storm_distance:hops, "peer_system", "$1", "system", "(.*)") < 8
          )
      # Once it has stopped spreading, the blocked switch ports that it never reached wait for each
      # other: a ring. An origin whose cable or priority is unknown might be the way out of any.
      - record: port_priority:roce_storm_role:info
        labels: {role: ring}
        expr: |
          group by (cluster, system, port, priority) (
            port_priority:roce_stopped_lately:info{direction="received"}
            and on (system) system:roce_switch:info
            unless on (system, priority) system_priority:roce_storm_distance:hops
            unless on (priority) (
              port_priority:roce_stopped_lately:info{direction="received"}
              and on (system) system:roce_switch:info
              and on (peer_system, priority) label_replace(system_priority:roce_storm_distance:hops, "peer_system", "$1", "system", "(.*)")
              unless on (system, priority) system_priority:roce_storm_distance:hops
            )
            unless on (priority) (port_priority:roce_storm_role:info{role="origin"} unless on (system, port) port_priority:roce_stopped_lately:info{peer_system!=""})
            unless on () port_priority:roce_storm_role:info{role="origin", priority=""}
          )
      # Failing that, a switch that pauses its peers for no visible cause.
      - record: port_priority:roce_storm_role:info
        labels: {role: pausing}
        expr: |
          group by (cluster, system, port, priority) (
            port_priority:roce_stopped_lately:info{direction="sent"}
            and on (system) system:roce_switch:info
            unless on (priority) port_priority:roce_storm_role:info{role=~"origin|blocked|ring"}
          )
      # Last, the stalled NICs, when nothing in their cluster or on their switch explains them.
      - record: port_priority:roce_storm_role:info
        labels: {role: victim}
        expr: |
          group by (cluster, system, port, priority) (
            port_priority:roce_stopped_lately:info{direction="received"}
            unless on (system) system:roce_switch:info
            unless on (cluster, priority) port_priority:roce_storm_role:info{role!="victim"}
            unless on (priority) port_priority:roce_storm_role:info{role!="victim", cluster=""}
            unless on (peer_system, priority) label_replace(port_priority:roce_stopped_lately:info, "peer_system", "$1", "system", "(.*)")
          )

      # 8. When. A switch port can be seen to stop before the NIC that stops it. It waits for two
      # scrapes of that host, and for the length of a storm more while the NIC is a suspect.
      - record: port_priority:roce_blocked_by_peer:seconds
        expr: |
          (time() - port_priority:roce_stopped:start_time_seconds{direction="received"} and on (system) system:roce_switch:info)
          * on (system, port) group_left (peer_system, peer_port) port:roce_peer:info
      - record: port_priority:roce_awaiting_host:seconds
        expr: |
          (
            port_priority:roce_blocked_by_peer:seconds - scalar(threshold:roce_storm:seconds)
            and on (peer_system, peer_port) label_replace(label_replace(
              port_priority:roce_suspect:info{direction="sent"},
            "peer_system", "$1", "system", "(.*)"), "peer_port", "$1", "port", "(.*)")
            or port_priority:roce_blocked_by_peer:seconds
          )
          < on (peer_system) group_left () label_replace(
            2 * 150 / max by (system) (count_over_time(roce_system_info{system_kind="host"}[150s]) and roce_system_info{system_kind="host"})
            unless on (system) roce_esxi_info,
          "peer_system", "$1", "system", "(.*)")
      # A port that is not the origin also waits for slowly sampled switches, which may yet show a
      # port nearer to it. All wait for a working diagnosis, and give way to its incident.
      - record: port_priority:roce_storm_page:info
        expr: |
          port_priority:roce_storm_role:info
          and on (cluster, system, port, priority) port_priority:roce_stopped:info
          unless on (cluster, system, port, priority) (
            (
              (
                time() - port_priority:roce_stopped:start_time_seconds < scalar(2 * max(roce_switch_sample_interval_seconds) - 5)
                and on (cluster, system, port, priority) (
                  port_priority:roce_storm_role:info{role=~"victim|pausing"}
                  or port_priority:roce_stopped_lately:info{direction="received"}
                    and on (peer_system) label_replace(system:roce_switch:info, "peer_system", "$1", "system", "(.*)")
                )
              )
              or (
                time() - port_priority:roce_stopped:start_time_seconds < scalar(threshold:roce_diagnosis_wait:seconds) + 3 * scalar(max(
                  roce_switch_sample_interval_seconds
                  or min_over_time(port_priority:roce_fresh_reading:elapsed_seconds[2m30s]) and port_priority:roce_stalled:seconds
                  or vector(5)
                ))
                and on () roce_diagnosis_up == 1
              )
              or port_priority:roce_awaiting_host:seconds
              or port_priority:roce_stopped:info and on (system, port) port:roce_explained:info{severity="page"}
            )
            unless on (cluster, system, port, priority) ALERTS{alertname="RoCEPFCStorm", alertstate="firing"}
          )

      - alert: RoCEPFCDeadlock
        expr: port_priority:roce_storm_page:info{role="ring"}
        keep_firing_for: 1m
        labels:
          severity: page
        annotations:
          summary: "PFC deadlock on priority {{ $labels.priority }}: {{ $labels.system }} {{ $labels.port }} waits on a ring of stalled switch ports"
          description: Every stalled switch port leads to another, and none to a host. Flap one link of the ring, then look for flooding or a routing loop.
          runbook: '{{ range query "config:roce_repository:info" }}{{ .Labels.url }}{{ end }}docs/runbook.md#rocepfcdeadlock'
          dashboard: '{{ range query "config:roce_grafana:info" }}{{ .Labels.url }}{{ end }}/d/roce-fabric'

      - alert: RoCEPFCStorm
        expr: port_priority:roce_storm_page:info
        keep_firing_for: 1m
        labels:
          severity: page
        annotations:
          summary: >-
            PFC storm: {{ $labels.system }} {{ $labels.port }}
            {{ if match "origin|pausing" $labels.role }}has stopped its peer{{ else }}is stopped by its peer{{ end }}
            {{- range printf "port:roce_peer:info{system=%q,port=%q,peer_system!=''}" $labels.system $labels.port | query }}
            {{ .Labels.peer_system }}{{ with .Labels.peer_port }} {{ . }}{{ end }}{{ end }}
            {{- with $labels.priority }} on priority {{ . }}{{ end }}
          description: >-
            {{ if eq $labels.role "origin" }}This NIC is the origin. Shut its switch port, drain the host and reset the NIC.
            {{- else if eq $labels.role "blocked" }}The origin is at or beyond the other end of this cable. If that is a host, shut this port.
            {{- else if eq $labels.role "pausing" }}The switch holds its peers paused, yet none of its own ports is seen to be stalled. Check its buffers and its queues.
            {{- else if eq $labels.role "ring" }}The stalled switch ports wait for each other. Flap one link of the ring.
            {{- else }}This NIC is a victim. The origin is a switch or a host that is not monitored: start at the NIC's switch.{{ end }}
          runbook: '{{ range query "config:roce_repository:info" }}{{ .Labels.url }}{{ end }}docs/runbook.md#rocepfcstorm'
          dashboard: '{{ range query "config:roce_grafana:info" }}{{ .Labels.url }}{{ end }}/d/roce-cable?var-system={{ urlquery $labels.system }}&var-port={{ urlquery $labels.port }}'

      # Ports that already have a page of their own, and their peers. It has named the origin, so
      # it stays, and an incident that comes later adds no second page.
      - record: port:roce_paged:info
        expr: |
          group by (system, port) (
            ALERTS{alertname=~"RoCEPFCStorm|RoCESlowReceiver|RoCEPauseSpreading", alertstate="firing", severity="page", role!="victim"}
            or label_replace(label_replace(
                ALERTS{alertname=~"RoCEPFCStorm|RoCESlowReceiver", alertstate="firing", severity="page", role!="victim"}
              * on (system, port) group_left (peer_system, peer_port) port:roce_peer:info,
            "system", "$1", "peer_system", "(.*)"), "port", "$1", "peer_port", "(.*)")
          )

  # Apart, because these read every switch queue and need not do so as often.
  - name: roce-watchdogs
    interval: 15s
    rules:
      # Some switches list a watchdog counter only from its first event. That is told from a first
      # reading by the switch having been up for 45 s without the counter, and from a counter that
      # comes back by its last known count.
      - record: port_queue:roce_watchdog_events:nonzero
        expr: max by (cluster, system, port, queue) (roce_pfc_watchdog_events_total > 0)
      - record: port_queue:roce_watchdog_events:new
        expr: |
          port_queue:roce_watchdog_events:nonzero > (
            max by (cluster, system, port, queue) (
              roce_pfc_watchdog_events_total offset 70s and on (system, port, queue) port_queue:roce_watchdog_events:nonzero
            )
            or max_over_time(port_queue:roce_watchdog_events:nonzero[1h] offset 70s)
            or 0 * (port_queue:roce_watchdog_events:nonzero <= scalar(threshold:roce_watchdog_first:events))
              and on (cluster, system) (
                min_over_time(roce_switch_up[115s]) == 1 and roce_switch_up offset 70s == 1 and roce_switch_up offset 115s == 1
              )
          )
      - record: port_queue:roce_watchdog_stormed:info
        expr: group by (cluster, system, port, queue) (roce_pfc_watchdog_stormed == 1)
