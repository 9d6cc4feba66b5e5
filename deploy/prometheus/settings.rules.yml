# Settings: against the profile, across a cable, and against other hosts.
groups:
  - name: roce-settings
    interval: 1m
    rules:
      # ECN or a DCQCN flag that is off is RoCEDCQCNMissing's to report.
      - alert: RoCESettingWrong
        expr: |
          group by (cluster, system, port, check, found, wanted) (
            roce_audit_finding{verdict="wrong"}
            unless on (system, port, check) (roce_audit_finding{check=~"dcqcn|ecn"} and on (system, port) port_priority:roce_dcqcn_fault:rank{evidence="setting"})
          )
        for: 5m
        labels:
          severity: ticket
        annotations:
          summary: "Wrong setting on {{ $labels.system }} {{ $labels.port }}: {{ $labels.check }} is {{ $labels.found }}, wanted {{ $labels.wanted }}"
          description: On a host, `roce_exporter check` prints the command that mends it. Put that into the boot configuration too, since NICs forget these settings.
          runbook: '{{ range query "config:roce_repository:info" }}{{ .Labels.url }}{{ end }}docs/runbook.md#rocesettingwrong'
          dashboard: '{{ range query "config:roce_grafana:info" }}{{ .Labels.url }}{{ end }}/d/roce-cable?var-system={{ urlquery $labels.system }}&var-port={{ urlquery $labels.port }}'

      # The end that has PFC off where its peer carries RoCE with PFC on, or that counts none of its peer's pause frames.
      - record: port_priority:roce_pfc_mismatch:info
        expr: |
          group by (cluster, system, port, priority) (
            roce_pfc_enabled == 0
            and on (system, port, priority) label_replace(label_replace(
              group by (peer_system, peer_port, priority) (
                (roce_pfc_enabled == 1 and on (system, port, priority) port_priority:roce_carried:info)
                * on (system, port) group_left (peer_system, peer_port) port:roce_peer:info
              ),
            "system", "$1", "peer_system", "(.*)"), "port", "$1", "peer_port", "(.*)")
            unless on (system, port, priority) (
              roce_pfc_enabled == 0 and on (system, port) roce_profile_priority_info unless on (system, port, priority) roce_profile_priority_info
            )
            or rate(roce_pfc_frames_received_total[2m30s]) == 0
            and on (system, port, priority) label_replace(label_replace(
              group by (peer_system, peer_port, priority) (
                port_priority:roce_paused_at_most:ratio{direction="sent"} * on (system, port) group_left (peer_system, peer_port) port:roce_peer:info
              ),
            "system", "$1", "peer_system", "(.*)"), "port", "$1", "peer_port", "(.*)")
            unless on (system, port, priority) port_priority:roce_pause:rate2m30s{direction="received"}
            unless on (cluster, priority) cluster_priority:roce_storming:info
          )
          unless on (system, port) (roce_port_profile_info{mode=~"ecn-only|ignore"} or roce_port_up == 0)
      # A switch port that puts the DSCP of its host's RoCE traffic into a queue that is not lossless.
      - record: port:roce_dscp_mismatch:info
        expr: |
          group by (cluster, system, port) (
            roce_dscp_queue
            and on (system, port, dscp) label_replace(label_replace(
              count_values by (peer_system, peer_port) ("dscp",
                floor(port:roce_setting:value{setting="tos"} / 4) * on (system, port) group_left (peer_system, peer_port) port:roce_peer:info > 0
              ),
            "system", "$1", "peer_system", "(.*)"), "port", "$1", "peer_port", "(.*)")
            unless on (system, port, dscp) (
              count_values by (system, port, dscp) ("queue", roce_dscp_queue) and on (system, port, queue) port_priority:roce_carried:info
            )
          )
          and on (system, port) port_priority:roce_carried:info
          unless on (system, port) roce_port_profile_info{mode="ecn-only"}
      - record: port:roce_fault:info
        labels: {cause: pfc_mismatch}
        expr: group by (cluster, system, port) (port_priority:roce_pfc_mismatch:info or port:roce_dscp_mismatch:info)
      - alert: RoCEPFCMismatch
        expr: port_priority:roce_pfc_mismatch:info or port:roce_dscp_mismatch:info
        for: 3m
        labels:
          severity: ticket
        annotations:
          summary: >-
            {{ $labels.system }} {{ $labels.port }}
            {{ with $labels.priority }}does not do PFC on priority {{ . }}, while its peer does{{ else }}puts its host's RoCE DSCP into a lossy queue{{ end }}
          description: Give both ends of the cable the same lossless priorities and DSCP map, and check which end takes its settings from DCBX.
          runbook: '{{ range query "config:roce_repository:info" }}{{ .Labels.url }}{{ end }}docs/runbook.md#rocepfcmismatch'
          dashboard: '{{ range query "config:roce_grafana:info" }}{{ .Labels.url }}{{ end }}/d/roce-cable?var-system={{ urlquery $labels.system }}&var-port={{ urlquery $labels.port }}'

      # MTUs that merely differ are normal: 9000 on hosts, 9216 on switches. A fault is a switch port
      # or class too small for the RoCE packets that its peer may send, or oversize packets arriving.
      - record: port:roce_fault:info
        labels: {cause: mtu_mismatch}
        expr: |
          group by (cluster, system, port) (
            min by (cluster, system, port) (
              roce_port_mtu_bytes < scalar(threshold:roce_packet:bytes)
              or roce_queue_mtu_bytes < scalar(threshold:roce_packet:bytes) and on (system, port, queue) port_priority:roce_carried:info
            )
            < on (system, port) group_left () label_replace(label_replace(
              max by (peer_system, peer_port) (roce_port_mtu_bytes * on (system, port) group_left (peer_system, peer_port) port:roce_peer:info),
            "system", "$1", "peer_system", "(.*)"), "port", "$1", "peer_port", "(.*)")
            and on (system) system:roce_switch:info
            or increase(roce_port_oversize_packets_total[2m30s]) > 0
          )
          and on (system, port) (port_priority:roce_carried:info or roce_port_profile_info{mode!="ignore"})
      - alert: RoCEMTUMismatch
        expr: max without (cause) (port:roce_fault:info{cause="mtu_mismatch"})
        for: 3m
        labels:
          severity: ticket
        annotations:
          summary: "The MTU of {{ $labels.system }} {{ $labels.port }} is too small for what its peer sends"
          description: Small messages pass and large ones hang. Raise the MTU of the port and of its no-drop class.
          runbook: '{{ range query "config:roce_repository:info" }}{{ .Labels.url }}{{ end }}docs/runbook.md#rocemtumismatch'
          dashboard: '{{ range query "config:roce_grafana:info" }}{{ .Labels.url }}{{ end }}/d/roce-cable?var-system={{ urlquery $labels.system }}&var-port={{ urlquery $labels.port }}'

      # The settings of each host port that is up, in groups of like ports: same driver, same profile.
      - record: port:roce_setting:value
        expr: |
          max by (cluster, system, port, setting) (
            label_replace(
              sum without (priority) (max by (cluster, system, port, priority) (
                roce_pfc_enabled{priority="0"} or 2 * roce_pfc_enabled{priority="1"} or 4 * roce_pfc_enabled{priority="2"}
                or 8 * roce_pfc_enabled{priority="3"} or 16 * roce_pfc_enabled{priority="4"} or 32 * roce_pfc_enabled{priority="5"}
                or 64 * roce_pfc_enabled{priority="6"} or 128 * roce_pfc_enabled{priority="7"}
              )),
            "setting", "pfc_mask", "", "")
            or label_replace(roce_port_trust_dscp, "setting", "trust_dscp", "", "")
            or label_replace(roce_port_mtu_bytes, "setting", "mtu", "", "")
            or label_replace(roce_cnp_dscp, "setting", "cnp_dscp", "", "")
            or label_replace(roce_global_pause_receive_enabled, "setting", "global_pause", "", "")
            or label_replace(
              group by (cluster, system, device, device_port, port) (roce_rdma_port_info)
              * on (cluster, system, device, device_port) group_left ()
                max by (cluster, system, device, device_port) (
                  roce_rdma_default_tos{setting="traffic_class"} or on (system, device, device_port) roce_rdma_default_tos
                ),
            "setting", "tos", "", "")
          )
          * on (system, port) group_left (driver) topk by (system, port) (1, group by (system, port, driver) (roce_rdma_port_info))
          * on (system, port) group_left (profile) topk by (system, port) (1,
            group by (system, port, profile) (roce_port_profile_info or on (system, port) roce_rdma_port_info)
          )
          unless on (system, port) (roce_port_profile_info{mode="ignore"} or roce_port_up == 0)
      # Hosts are counted, not ports: a front-end NIC that differs on every host is not odd.
      - record: setting:roce_hosts_with_value:count
        expr: count without (system) (count_values without (port) ("found", port:roce_setting:value))
      - record: setting:roce_hosts_with_value:ratio
        expr: |
          setting:roce_hosts_with_value:count
          / ignoring (found) group_left () count without (system) (group without (port) (port:roce_setting:value))
      - alert: RoCESettingDiffers
        expr: |
          group by (cluster, system, port, setting, found, usual) (
            (
              count_values without () ("found", port:roce_setting:value)
              and ignoring (system, port) (
                setting:roce_hosts_with_value:ratio <= scalar(threshold:roce_odd_hosts:ratio)
                or setting:roce_hosts_with_value:ratio < 0.5 and setting:roce_hosts_with_value:count == 1
              )
            )
            * on (cluster, driver, profile, setting) group_left (usual) label_replace(
              topk by (cluster, driver, profile, setting) (1, count_values without (system, port) ("found", port:roce_setting:value))
              and setting:roce_hosts_with_value:ratio > 0.5,
            "usual", "$1", "found", "(.*)")
          )
          unless on (system, port) roce_audit_finding{verdict="wrong"}
        for: 5m
        labels:
          severity: ticket
        annotations:
          summary: "{{ $labels.system }} {{ $labels.port }} differs from its peers: {{ $labels.setting }} is {{ $labels.found }}, most have {{ $labels.usual }}"
          description: If the host was rebooted or its driver reloaded, apply its settings again. If it is meant to differ, give it a profile of its own.
          runbook: '{{ range query "config:roce_repository:info" }}{{ .Labels.url }}{{ end }}docs/runbook.md#rocesettingdiffers'
          dashboard: '{{ range query "config:roce_grafana:info" }}{{ .Labels.url }}{{ end }}/d/roce-host?var-system={{ urlquery $labels.system }}'
