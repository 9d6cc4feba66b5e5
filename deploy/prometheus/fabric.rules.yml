# What the other files need to know about the fabric: which systems are switches, what is at the
# other end of each cable, and which priorities carry RoCE.
#
# In all files, a rule first reduces raw series with `max by (cluster, system, ...)`. That drops
# the labels of the scrape, so that two collectors, or a restarted pod, give one series.
groups:
  - name: roce-cabling
    interval: 15s
    rules:
      - record: system:roce_switch:info
        expr: group by (system) (roce_system_info{system_kind="switch"} or roce_switch_up)

      # LLDP may give gpu1.example for the system gpu1, or the reverse.
      - record: system:roce_short_name:info
        expr: |
          label_replace(
            label_replace(group by (system) (roce_system_info), "short_name", "$1", "system", "([^.]*).*"),
            "peer_system", "$1", "system", "(.*)"
          )

      # A peer is found by its MAC, else by its exact name, else by a short name that only one system
      # has. Joins on the result need one row a port, hence topk.
      - record: port:roce_reported_peer:info
        expr: |
          topk by (system, port) (1,
            max by (system, port, peer_system, peer_port) (
                group by (system, port, peer_mac) (roce_link_info{peer_mac!=""})
              * on (peer_mac) group_left (peer_system, peer_port)
                topk by (peer_mac) (1, group by (peer_mac, peer_system, peer_port) (
                  label_replace(label_replace(label_replace(
                    roce_port_info{mac!=""} unless on (system) system:roce_switch:info,
                  "peer_mac", "$1", "mac", "(.*)"), "peer_system", "$1", "system", "(.*)"), "peer_port", "$1", "port", "(.*)")
                ))
            )
            or on (system, port)
            max by (system, port, peer_system, peer_port) (
                label_replace(
                  group by (system, port, peer_system, peer_port) (
                    roce_link_info{peer_system!=""} unless on (peer_system) system:roce_short_name:info
                  ),
                  "short_name", "$1", "peer_system", "([^.]*).*"
                )
              * on (short_name) group_left (peer_system)
                (system:roce_short_name:info and on (short_name) count by (short_name) (system:roce_short_name:info) == 1)
            )
            or on (system, port)
            group by (system, port, peer_system, peer_port) (roce_link_info)
          )
      # One row for each end of each cable, whichever end reported it.
      - record: port:roce_peer:info
        expr: |
          group by (system, port, peer_system, peer_port) (topk by (system, port) (1,
            port:roce_reported_peer:info
            or on (system, port)
            label_replace(label_replace(label_replace(label_replace(
              label_replace(label_replace(
                port:roce_reported_peer:info{peer_system!="", peer_port!=""},
              "from_system", "$1", "system", "(.*)"), "from_port", "$1", "port", "(.*)"),
            "system", "$1", "peer_system", "(.*)"), "port", "$1", "peer_port", "(.*)"),
            "peer_system", "$1", "from_system", "(.*)"), "peer_port", "$1", "from_port", "(.*)")
          ))

      # Only the priorities whose queue has another number.
      - record: port_priority:roce_other_queue:info
        expr: |
          topk by (system, port, priority) (1, group by (system, port, priority, queue) (
            roce_priority_queue_info unless label_replace(roce_priority_queue_info, "queue", "$1", "priority", "(.*)")
          ))

  - name: roce-priorities
    interval: 1m
    rules:
      # Where the PFC setting cannot be read, a priority that has ever seen a pause is lossless.
      - record: system_priority:roce_ever_paused:info
        expr: |
          group by (system, priority) (
            (roce_pfc_frames_received_total > 0 or roce_pfc_frames_sent_total > 0 or roce_pfc_pause_received_seconds_total > 0 or roce_pfc_pause_sent_seconds_total > 0)
            unless on (system, port) roce_pfc_enabled
          )
      # The priorities that carry RoCE: the profile's, else those with PFC on, else those above.
      # Each has the queue of its own number, unless the switch names another.
      - record: port_priority:roce_carried:info
        expr: |
          label_replace(
            group by (cluster, system, port, priority) (
              roce_profile_priority_info
              or on (system, port) roce_pfc_enabled == 1
              or on (system, port) (
                (
                  roce_pfc_frames_received_total and on (system, priority) system_priority:roce_ever_paused:info
                  or roce_pfc_pause_received_seconds_total and on (system, priority) system_priority:roce_ever_paused:info
                  or roce_dcqcn_enabled and on (system, priority) system_priority:roce_ever_paused:info
                  or label_replace(roce_queue_ecn_marked_packets_total and on (system) system_priority:roce_ever_paused:info, "priority", "$1", "queue", "(.*)")
                    and on (system, priority) system_priority:roce_ever_paused:info
                )
                unless on (system, port) roce_pfc_enabled
              )
            ),
          "queue", "$1", "priority", "(.*)")
          unless on (system, port) roce_port_profile_info{mode="ignore"}
          unless on (system, port, priority) port_priority:roce_other_queue:info
          or group by (cluster, system, port, priority, queue) (
            roce_priority_queue_info
            and on (system, port, priority, queue) port_priority:roce_other_queue:info
            and on (system, port, priority) (roce_profile_priority_info or on (system, port) roce_pfc_enabled == 1)
          )
      - record: cluster_priority:roce_carried:info
        expr: group by (cluster, priority) (port_priority:roce_carried:info)
      # Some NICs count PFC frames only for the whole port. Those go to the priorities that carry RoCE, if known.
      - record: port:roce_pfc_priority:info
        expr: |
          (
            group by (cluster, system, port, priority) (port_priority:roce_carried:info and on (system, port) roce_port_pfc_frames_received_total)
            or on (cluster, system, port) group by (cluster, system, port) (roce_port_pfc_frames_received_total)
          )
          unless on (system, port) roce_pfc_frames_received_total

  - name: roce-traffic
    interval: 30s
    rules:
      # RoCE devices in use. An InfiniBand port has no roce_rdma_port_info.
      - record: device:roce_rdma_sent_bytes:rate2m30s
        expr: |
          max by (cluster, system, device, device_port) (rate(roce_rdma_sent_bytes_total[2m30s]) > 0)
          and on (system, device, device_port) roce_rdma_port_info{transport!="iwarp"}
      - record: device:roce_rdma_received_bytes:rate2m30s
        expr: |
          max by (cluster, system, device, device_port) (rate(roce_rdma_received_bytes_total[2m30s]) > 0)
          and on (system, device, device_port) roce_rdma_port_info{transport!="iwarp"}
