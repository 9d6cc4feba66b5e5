# RoCEDCQCNMissing. The loop is: a switch marks, the receiver sends a CNP, the CNP gets back, the
# sender slows down. Each fault's value is the place of its link in that order, and a port reports
# only its first. CNPs never count as proof of marking: NICs also send them on loss.
groups:
  - name: roce-dcqcn
    interval: 30s
    rules:
      - record: port_priority:roce_dcqcn_fault:rank
        labels: {broken_link: no_marks, evidence: setting}
        expr: group by (cluster, system, port, priority) (port_priority:roce_carried:info and on (system, port) roce_audit_finding{check="ecn", verdict="wrong"})
      - record: port_priority:roce_dcqcn_fault:rank
        labels: {broken_link: notification_point_off, evidence: setting}
        expr: 2 * group by (cluster, system, port, priority) (roce_dcqcn_enabled{point="np"} == 0 and on (system, port, priority) port_priority:roce_carried:info)
      - record: port_priority:roce_dcqcn_fault:rank
        labels: {broken_link: reaction_point_off, evidence: setting}
        expr: 4 * group by (cluster, system, port, priority) (roce_dcqcn_enabled{point="rp"} == 0 and on (system, port, priority) port_priority:roce_carried:info)

      - record: device:roce_marks_received:rate2m30s
        expr: max by (cluster, system, device, device_port) (rate(roce_ecn_marked_packets_received_total[2m30s]) > 0)
      - record: cluster:roce_rdma_sent_bytes:rate2m30s
        expr: sum by (cluster) (device:roce_rdma_sent_bytes:rate2m30s)

      # No marks, at a switch: a congested queue counts none. Some switches leave the counter at 0, so
      # marks that reach its host clear it, unless ECN is off there or a switch before it makes them.
      # A port that is full without a backlog is cleared when something else explains the pause.
      - record: port_priority:roce_marking:info
        expr: port_priority:roce_carried:info and on (system, port, queue) rate(roce_queue_ecn_marked_packets_total[2m30s]) > 0
      - record: port_priority:roce_dcqcn_fault:rank
        labels: {broken_link: no_marks, evidence: queue}
        expr: |
          group by (cluster, system, port, priority) (
            port_priority:roce_congested:info
            and on (system, port, queue) rate(roce_queue_ecn_marked_packets_total[2m30s]) == 0
            unless port_priority:roce_marking:info
            unless on (system, port) (
              label_replace(label_replace(
                port:roce_peer:info and on (system, port) (roce_rdma_port_info and on (system, device, device_port) device:roce_marks_received:rate2m30s),
              "system", "$1", "peer_system", "(.*)"), "port", "$1", "peer_port", "(.*)")
              unless on (system, port) (port_priority:roce_congested:info and on (system, port, queue) roce_queue_ecn_enabled == 0)
              unless on (system) label_replace(
                group by (peer_system) (
                  port:roce_peer:info
                  and on (system, port) port_priority:roce_marking:info
                  and on (system, port) port_priority:roce_paused_at_most:ratio{direction="received"}
                ),
              "system", "$1", "peer_system", "(.*)")
            )
            unless on (system, port, priority) (
              port_priority:roce_congested:info
              and on (system, priority) (port_priority:roce_marking:info and port_priority:roce_congested:info or port_priority:roce_paused_at_most:ratio{direction="received"})
              unless on (system, port, priority) port_priority:roce_backlog:info
            )
          )

      # No marks, from hosts. NICs are paused while data moves, and no storm or slow receiver explains it...
      - record: port_priority:roce_unexplained_pause:ratio
        expr: |
          port_priority:roce_paused_at_most:ratio{direction="received"}
          unless on (system) system:roce_switch:info
          unless on (system, port) roce_port_profile_info{mode="pfc-only"}
          unless on (cluster, priority) cluster_priority:roce_storming:info
          unless on (priority) (
            port_priority:roce_slow_receiver:ratio
            or port_priority:roce_dcqcn_fault:rank{broken_link="no_marks", evidence=~"setting|queue"}
            or port_priority:roce_paused_at_most:ratio{direction="sent"} >= scalar(threshold:roce_paused_ticket:ratio) unless on (system) system:roce_switch:info
          )
          # A NIC whose notification point is off may not count marks.
          unless on (cluster, priority) port_priority:roce_dcqcn_fault:rank{broken_link="notification_point_off"}
      # ...and a NIC receives at line rate without a mark. Marks elsewhere clear it, unless a paused sender hears no CNP.
      - record: device:roce_dcqcn_fault:rank
        labels: {broken_link: no_marks, evidence: receiver}
        expr: |
          group by (cluster, system, device, device_port) (
            rate(roce_ecn_marked_packets_received_total[2m30s]) == 0
            and on (cluster) (
              port_priority:roce_unexplained_pause:ratio unless on (cluster) device:roce_marks_received:rate2m30s
              or port_priority:roce_unexplained_pause:ratio and port_priority:roce_paused:ratio
                and on (system, port) (roce_rdma_port_info and on (system, device, device_port) rate(roce_cnp_handled_total[2m30s]) == 0)
            )
            and on (system, device, device_port) (
              max by (system, device, device_port) (device:roce_rdma_received_bytes:rate2m30s)
              >= scalar(threshold:roce_full:ratio) * min by (system, device, device_port) (
                group by (system, device, device_port, port) (roce_rdma_port_info)
                * on (system, port) group_left () max by (system, port) (roce_port_speed_bytes_per_second > 0)
              )
            )
          )
          unless device:roce_marks_received:rate2m30s
      # ...or the congestion is inside the fabric: the receivers are monitored, and none gets a mark.
      - record: port_priority:roce_dcqcn_fault:rank
        labels: {broken_link: no_marks, evidence: sender}
        expr: |
          group by (cluster, system, port, priority) (port_priority:roce_unexplained_pause:ratio and port_priority:roce_paused:ratio)
          and on (cluster) (
            sum by (cluster) (
              device:roce_rdma_received_bytes:rate2m30s
              and on (system, device, device_port) roce_ecn_marked_packets_received_total
            ) > (1 - scalar(threshold:roce_unmonitored:ratio)) * cluster:roce_rdma_sent_bytes:rate2m30s > 0
          )
          unless on (cluster) (device:roce_marks_received:rate2m30s or device:roce_dcqcn_fault:rank{broken_link="no_marks"})

      # Fewer CNPs than marks is normal, since NICs pace them. None is not.
      - record: device:roce_dcqcn_fault:rank
        labels: {broken_link: notification_point_off, evidence: counters}
        expr: |
          2 * group by (cluster, system, device, device_port) (
            device:roce_marks_received:rate2m30s >= scalar(threshold:roce_dcqcn_signals:per_second)
            and max by (cluster, system, device, device_port) (rate(roce_cnp_sent_total[2m30s])) == 0
          )

      # CNPs lost: far fewer arrive than are sent. That means nothing unless the senders are
      # monitored, so the bytes that they send must add up to the bytes received, the receiver cannot
      # be its own sender, and little may enter the fabric from an unmonitored neighbour.
      - record: device:roce_cnp_sent:rate2m30s
        expr: max by (cluster, system, device, device_port) (rate(roce_cnp_sent_total[2m30s])) >= scalar(threshold:roce_dcqcn_signals:per_second)
      - record: cluster:roce_cnp_arriving:ratio
        expr: |
          sum by (cluster) (max by (cluster, system, device, device_port, part) (
            rate(roce_cnp_handled_total[2m30s])
            or label_replace(rate(roce_cnp_ignored_total[2m30s]) > 0, "part", "ignored", "", "")
            or label_replace(-(rate(roce_slow_restart_cnps_total[2m30s]) > 0), "part", "own", "", "")
          ))
          / sum by (cluster) (device:roce_cnp_sent:rate2m30s)
      - record: device:roce_unanswered_bytes:rate2m30s
        expr: |
          device:roce_rdma_received_bytes:rate2m30s
          and device:roce_cnp_sent:rate2m30s
          and on (cluster) cluster:roce_cnp_arriving:ratio < scalar(threshold:roce_cnp_arriving:ratio)
      - record: device:roce_dcqcn_fault:rank
        labels: {broken_link: cnps_lost, evidence: counters}
        expr: |
          3 * group by (cluster, system, device, device_port) (
            device:roce_unanswered_bytes:rate2m30s * (1 - scalar(threshold:roce_unmonitored:ratio))
            + (device:roce_rdma_sent_bytes:rate2m30s or 0 * device:roce_unanswered_bytes:rate2m30s)
            <= on (cluster) group_left () cluster:roce_rdma_sent_bytes:rate2m30s
          )
          and on (cluster) (
            abs(
              sum by (cluster) (device:roce_rdma_received_bytes:rate2m30s)
              - sum by (cluster) (
                device:roce_rdma_sent_bytes:rate2m30s
                and on (system, device, device_port) roce_cnp_handled_total
                unless on (system, device, device_port) (
                  roce_rdma_port_info and on (system, port) port_priority:roce_dcqcn_fault:rank{broken_link="reaction_point_off"}
                )
              )
            )
            <= scalar(threshold:roce_unmonitored:ratio) * sum by (cluster) (device:roce_unanswered_bytes:rate2m30s)
          )
          unless on (cluster) (
            scalar(threshold:roce_unmonitored:ratio) * sum by (cluster) (device:roce_unanswered_bytes:rate2m30s)
            < scalar(sum(max by (system, port) (
              rate(roce_port_received_bytes_total[2m30s])
              and on (system, port) (
                port:roce_peer:info
                and on (system) system:roce_switch:info
                unless on (peer_system) system:roce_short_name:info
                unless on (system, port) roce_port_profile_info{mode="ignore"}
              )
            )))
          )

      - record: device:roce_dcqcn_fault:rank
        labels: {broken_link: reaction_point_off, evidence: counters}
        expr: 4 * group by (cluster, system, device, device_port) (rate(roce_cnp_ignored_total[2m30s]) >= scalar(threshold:roce_cnp_ignored:per_second))

      # From devices to their ports (each member of a bond), and on to the priorities that carry RoCE.
      - record: port:roce_dcqcn_fault:rank
        expr: |
          bottomk by (cluster, system, port) (1, min by (cluster, system, port, broken_link) (
            group by (cluster, system, device, device_port, port) (roce_rdma_port_info{transport!="iwarp"})
            * on (cluster, system, device, device_port) group_left (broken_link)
              bottomk by (cluster, system, device, device_port) (1, device:roce_dcqcn_fault:rank)
          ))
      - record: port_priority:roce_dcqcn_broken:rank
        expr: |
          bottomk by (cluster, system, port, priority) (1, min by (cluster, system, port, priority, broken_link) (
            (
              port_priority:roce_carried:info * on (cluster, system, port) group_left (broken_link) port:roce_dcqcn_fault:rank
              or on (cluster, system, port) port:roce_dcqcn_fault:rank
            )
            or port_priority:roce_dcqcn_fault:rank
          ))
          unless on (system, port) roce_port_profile_info{mode=~"pfc-only|ignore"}

      - alert: RoCEDCQCNMissing
        expr: port_priority:roce_dcqcn_broken:rank
        for: 3m
        keep_firing_for: 5m
        labels:
          severity: ticket
        annotations:
          summary: >-
            DCQCN is broken at {{ $labels.system }}{{ with $labels.port }} {{ . }}{{ end }}{{ with $labels.priority }}, priority {{ . }}{{ end }}:
            {{ if eq $labels.broken_link "no_marks" }}packets get no ECN marks
            {{- else if eq $labels.broken_link "notification_point_off" }}the notification point is off
            {{- else if eq $labels.broken_link "cnps_lost" }}its CNPs do not reach the senders
            {{- else }}the reaction point is off{{ end }}
          description: >-
            {{ if eq $labels.broken_link "no_marks" }}Enable ECN on the lossless queue, starting below the pause threshold, and check that senders' packets are ECN-capable.
            {{- else if eq $labels.broken_link "cnps_lost" }}Map the CNP DSCP to a strict-priority queue of its own on every hop. If senders count no ignored CNPs, check their reaction point too.
            {{- else }}Enable it on this priority; `roce_exporter check` on the host prints the command.{{ end }}
            If the fabric is meant to run on PFC alone, declare a profile with `mode: pfc-only`.
          runbook: '{{ range query "config:roce_repository:info" }}{{ .Labels.url }}{{ end }}docs/runbook.md#rocedcqcnmissing'
          dashboard: '{{ range query "config:roce_grafana:info" }}{{ .Labels.url }}{{ end }}/d/roce-cable?var-system={{ urlquery $labels.system }}&var-port={{ urlquery $labels.port }}'
