# Drops and loss, and the faults that cause them. Each fault is a ticket; RoCEPacketLoss pages
# when RDMA loses packets because of one.
groups:
  - name: roce-loss
    interval: 30s
    rules:
      - record: port_priority:roce_dropping:info
        expr: |
          group by (cluster, system, port, priority) (
            port_priority:roce_carried:info and on (system, port, priority) increase(roce_priority_receive_discards_total[2m30s]) > 0
            or port_priority:roce_carried:info and on (system, port, queue) increase(roce_queue_dropped_packets_total[2m30s]) > 0
          )
      # Watchdogs, storm protection and a link that goes down all drop by design.
      - record: port_priority:roce_lossless_dropping:info
        expr: |
          (
            port_priority:roce_dropping:info
            or group by (cluster, system, port, priority) (
              port_priority:roce_pause:rate2m30s{direction="sent"}
              and on (system, port) increase(roce_port_receive_discards_total[2m30s]) > 0
              unless on (system, port) roce_priority_receive_discards_total
            )
          )
          unless on (system, port) roce_port_profile_info{mode=~"ecn-only|ignore"}
          unless on (cluster, priority) cluster_priority:roce_storming:info
          unless on (system, port) (min_over_time(roce_port_up[4m]) == 0 or increase(roce_port_link_flaps_total[4m]) > 0)

      # A port's own discards include other priorities', so they page only if RDMA on its cable loses packets.
      - alert: RoCELosslessDrops
        expr: |
          (
            port_priority:roce_lossless_dropping:info and port_priority:roce_dropping:info
            or port_priority:roce_lossless_dropping:info and on (system, port) label_replace(label_replace(
              port:roce_peer:info and on (system, port) port:roce_losing:info unless on (system, port) port:roce_fault:info,
            "system", "$1", "peer_system", "(.*)"), "port", "$1", "peer_port", "(.*)")
            unless on (system, port) port:roce_fault:info
          )
          unless on (system, port) port:roce_explained:info{severity="page"}
        for: 3m
        keep_firing_for: 1m
        labels:
          severity: page
        annotations: &lossless_drops
          summary: "{{ $labels.system }} {{ $labels.port }} drops packets on lossless priority {{ $labels.priority }}"
          description: Either the peer does not obey pause, or there is too little headroom for the cable. Compare PFC at both ends, then the cable length and MTU that are set.
          runbook: '{{ range query "config:roce_repository:info" }}{{ .Labels.url }}{{ end }}docs/runbook.md#rocelosslessdrops'
          dashboard: '{{ range query "config:roce_grafana:info" }}{{ .Labels.url }}{{ end }}/d/roce-cable?var-system={{ urlquery $labels.system }}&var-port={{ urlquery $labels.port }}'
      - alert: RoCELosslessDrops
        expr: port_priority:roce_lossless_dropping:info
        for: 1m
        keep_firing_for: 10m
        labels:
          severity: ticket
        annotations: *lossless_drops

      # More RDMA bytes than the lossless priorities carry, in either direction, on a device in use.
      - record: device:roce_outside_lossless_bytes:rate2m30s
        labels: {direction: sent}
        expr: |
          device:roce_rdma_sent_bytes:rate2m30s * (1 - scalar(threshold:roce_nic_misclassified:ratio))
          - sum by (cluster, system, device, device_port) (
            group by (cluster, system, device, device_port, port) (roce_rdma_port_info)
            * on (cluster, system, port) group_left () (
              sum without (priority) (max by (cluster, system, port, priority) (
                rate(roce_priority_sent_bytes_total[2m30s]) and on (system, port, priority) port_priority:roce_carried:info
              ))
              or max by (cluster, system, port) (roce_pfc_enabled) == 0 unless on (system, port) port_priority:roce_carried:info
            )
          ) > 0
      - record: device:roce_outside_lossless_bytes:rate2m30s
        labels: {direction: received}
        expr: |
          device:roce_rdma_received_bytes:rate2m30s * (1 - scalar(threshold:roce_nic_misclassified:ratio))
          - sum by (cluster, system, device, device_port) (
            group by (cluster, system, device, device_port, port) (roce_rdma_port_info)
            * on (cluster, system, port) group_left ()
              sum without (priority) (max by (cluster, system, port, priority) (
                rate(roce_priority_received_bytes_total[2m30s]) and on (system, port, priority) port_priority:roce_carried:info
              ))
          ) > 0
      # A receiver is named only when no sender is, since it merely shows a sender's fault.
      - record: port:roce_lossy_class:info
        expr: |
          group by (cluster, system, port, direction) (
            group by (cluster, system, device, device_port, port) (roce_rdma_port_info)
            * on (cluster, system, device, device_port) group_left (direction) (
              device:roce_outside_lossless_bytes:rate2m30s{direction="sent"}
              or ignoring (direction) device:roce_outside_lossless_bytes:rate2m30s{direction="received"}
            )
            > on (cluster, system, port) group_left () scalar(threshold:roce_idle:ratio) * max by (cluster, system, port) (roce_port_speed_bytes_per_second)
          )
          unless on (system, port) roce_port_profile_info{mode=~"ecn-only|ignore"}
      - record: port:roce_fault:info
        labels: {cause: lossy_class}
        expr: |
          max without (direction) (
            port:roce_lossy_class:info{direction="sent"}
            or on (cluster) (port:roce_lossy_class:info unless on () port:roce_fault:info{cause="class_lost"})
          )

      # What its neighbours send into a switch on a lossless priority must leave it on one.
      - record: system:roce_lossless_out_of_in:ratio
        expr: |
          sum by (cluster, system) (max by (cluster, system, port, queue) (
            rate(roce_queue_sent_bytes_total[2m30s]) and on (system, port, queue) port_priority:roce_carried:info
          ))
          / on (system) group_left () (
            label_replace(sum by (peer_system) (
              max by (system, port, priority, queue) (
                rate(roce_priority_sent_bytes_total[2m30s]) > 0 and on (system, port, priority) port_priority:roce_carried:info
                or on (system, port) rate(roce_queue_sent_bytes_total[2m30s]) > 0 and on (system, port, queue) port_priority:roce_carried:info
              )
              * on (system, port) group_left (peer_system) port:roce_peer:info
            ), "system", "$1", "peer_system", "(.*)")
            > on (system) scalar(threshold:roce_idle:ratio) * max by (system) (roce_port_speed_bytes_per_second)
          )
          < 1 - scalar(threshold:roce_switch_misclassified:ratio)
      - record: port:roce_fault:info
        labels: {cause: class_lost}
        expr: |
          group by (cluster, system) (system:roce_lossless_out_of_in:ratio)
          unless on (system) roce_port_profile_info{mode="ecn-only"}
          unless on (cluster) cluster_priority:roce_storming:info

      # One burst of errors shows in at most three of these minutes.
      - record: port:roce_link_errors:increase2m30s
        expr: max by (cluster, system, port) (increase(roce_port_crc_errors_total[2m30s]) > 0 or increase(roce_port_symbol_errors_total[2m30s]) > 0)
      - record: port:roce_fault:info
        labels: {cause: cable}
        expr: |
          group by (cluster, system, port) (
            count_over_time(port:roce_link_errors:increase2m30s[10m:1m]) >= scalar(threshold:roce_link_errors:minutes)
            or increase(roce_port_link_flaps_total[10m]) > scalar(threshold:roce_flaps:events) - 0.25
            or resets(roce_port_up[10m]) >= scalar(threshold:roce_flaps:events)
          )
          unless on (system, port) (roce_port_profile_info{mode="ignore"} or roce_port_info{role="management"})

      - alert: RoCELossyClass
        expr: max without (cause) (port:roce_fault:info{cause="lossy_class"})
        for: 3m
        keep_firing_for: 5m
        labels:
          severity: ticket
        annotations:
          summary: "RoCE traffic on {{ $labels.system }} {{ $labels.port }} travels outside the lossless priority"
          description: Run `roce_exporter check` on the host. If it passes, look at the traffic class that the application or its library sets, here and on the senders.
          runbook: '{{ range query "config:roce_repository:info" }}{{ .Labels.url }}{{ end }}docs/runbook.md#rocelossyclass'
          dashboard: '{{ range query "config:roce_grafana:info" }}{{ .Labels.url }}{{ end }}/d/roce-cable?var-system={{ urlquery $labels.system }}&var-port={{ urlquery $labels.port }}'

      - alert: RoCEClassLost
        expr: max without (cause) (port:roce_fault:info{cause="class_lost"})
        for: 3m
        keep_firing_for: 5m
        labels:
          severity: ticket
        annotations:
          summary: "Lossless traffic enters {{ $labels.system }} and leaves it in another class"
          description: Check the switch's classifiers, and on a VXLAN leaf that of the tunnel. On a spine, check that the leaves' tunnels copy DSCP and ECN to the outer header.
          runbook: '{{ range query "config:roce_repository:info" }}{{ .Labels.url }}{{ end }}docs/runbook.md#roceclasslost'
          dashboard: '{{ range query "config:roce_grafana:info" }}{{ .Labels.url }}{{ end }}/d/roce-switch?var-system={{ urlquery $labels.system }}'

      - alert: RoCECableErrors
        expr: max without (cause) (port:roce_fault:info{cause="cable"})
        for: 1m
        labels:
          severity: ticket
        annotations:
          summary: "The cable on {{ $labels.system }} {{ $labels.port }} has repeated errors or flaps"
          description: Drain the link, then clean, reseat or replace the cable and its optics.
          runbook: '{{ range query "config:roce_repository:info" }}{{ .Labels.url }}{{ end }}docs/runbook.md#rocecableerrors'
          dashboard: '{{ range query "config:roce_grafana:info" }}{{ .Labels.url }}{{ end }}/d/roce-cable?var-system={{ urlquery $labels.system }}&var-port={{ urlquery $labels.port }}'

      # Ports whose RDMA device loses packets. Where PFC is not meant to run, some loss is normal.
      - record: port:roce_losing:info
        expr: |
          group by (cluster, system, port) (
            roce_rdma_port_info and on (system, device, device_port) (
              rate(roce_out_of_sequence_total[2m30s]) >= scalar(threshold:roce_loss:per_second)
              or rate(roce_sequence_naks_received_total[2m30s]) >= scalar(threshold:roce_loss:per_second)
              or rate(roce_ack_timeouts_total[2m30s]) >= scalar(threshold:roce_loss:per_second)
            )
          )
          unless on (system, port) roce_port_profile_info{mode=~"ecn-only|ignore"}

      - record: cluster:roce_lossless_dropping:info
        expr: group by (cluster) (port_priority:roce_lossless_dropping:info and port_priority:roce_dropping:info)

      # A fault on a host's cable needs loss at that host. One between switches, or inside one, can
      # show at any host of its cluster. Drops on a lossless priority have their own page.
      - alert: RoCEPacketLoss
        expr: |
          (
            port:roce_fault:info and on (system, port) port:roce_losing:info
            or port:roce_fault:info and on (system, port) label_replace(label_replace(
              port:roce_peer:info and on (system, port) port:roce_losing:info,
            "system", "$1", "peer_system", "(.*)"), "port", "$1", "peer_port", "(.*)")
            or (
              port:roce_fault:info{cause="class_lost"}
              or port:roce_fault:info and on (system) system:roce_switch:info and on (system, port) (
                port:roce_peer:info and on (peer_system) label_replace(system:roce_switch:info, "peer_system", "$1", "system", "(.*)")
              )
            ) and on (cluster) (port:roce_losing:info or group(port:roce_losing:info))
          )
          unless on (cluster) (cluster_priority:roce_storming:info or cluster:roce_lossless_dropping:info or group(cluster:roce_lossless_dropping:info))
          unless on () cluster:roce_lossless_dropping:info{cluster=""}
        for: 3m
        keep_firing_for: 1m
        labels:
          severity: page
        annotations:
          summary: >-
            RDMA is losing packets, and {{ $labels.system }}{{ with $labels.port }} {{ . }}{{ end }} has a fault that would cause it:
            {{ reReplaceAll "_" " " $labels.cause }}
          description: The fault has a ticket of its own, with the remedy. Drain the link or the host until it is mended.
          runbook: '{{ range query "config:roce_repository:info" }}{{ .Labels.url }}{{ end }}docs/runbook.md#rocepacketloss'
          dashboard: '{{ range query "config:roce_grafana:info" }}{{ .Labels.url }}{{ end }}/d/roce-cable?var-system={{ urlquery $labels.system }}&var-port={{ urlquery $labels.port }}'
      - alert: RoCEPacketLoss
        expr: |
          port:roce_losing:info
          unless on (cluster) (port:roce_fault:info or port_priority:roce_lossless_dropping:info or cluster_priority:roce_storming:info)
          unless on () (port:roce_fault:info{cluster=""} or port_priority:roce_lossless_dropping:info{cluster=""})
        for: 5m
        labels:
          severity: ticket
        annotations:
          summary: "RDMA on {{ $labels.system }} {{ $labels.port }} is losing packets, with no cause in sight"
          description: The packets are lost where nothing is monitored, or arrive out of order. Check the class, MTU and error counters along the path.
          runbook: '{{ range query "config:roce_repository:info" }}{{ .Labels.url }}{{ end }}docs/runbook.md#rocepacketloss'
          dashboard: '{{ range query "config:roce_grafana:info" }}{{ .Labels.url }}{{ end }}/d/roce-cable?var-system={{ urlquery $labels.system }}&var-port={{ urlquery $labels.port }}'
