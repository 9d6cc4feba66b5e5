# `make dist` runs this from the repository's root.
name: roce-exporter
version: ${SEMVER}
arch: ${ARCH}
section: net
maintainer: The roce_exporter authors
license: Apache-2.0
description: |
  Prometheus exporter for lossless RoCEv2 fabrics
  Reads RDMA NICs, switches and ESXi hosts. Comes with alert rules and Grafana dashboards.

contents:
  - {src: "dist/linux-${ARCH}/roce_exporter", dst: /usr/bin/roce_exporter, expand: true}
  - {src: "dist/linux-${ARCH}/roce_exporter_esxi", dst: /usr/bin/roce_exporter_esxi, expand: true}
  - {src: deploy/systemd/roce_exporter.service, dst: /usr/lib/systemd/system/}
  - {src: dist/roce_exporter_esxi.service, dst: /usr/lib/systemd/system/}

  - {dst: /etc/roce_exporter, type: dir}
  - {src: deploy/packages/config.yml, dst: /etc/roce_exporter/config.yml, type: config|noreplace}
  - {src: deploy/packages/default, dst: /etc/default/roce_exporter, type: config|noreplace}
  - {src: deploy/packages/default, dst: /etc/default/roce_exporter_esxi, type: config|noreplace}

  - {dst: /usr/share/roce_exporter, type: dir}
  - {dst: /usr/share/roce_exporter/prometheus, type: dir}
  - {dst: /usr/share/roce_exporter/alertmanager, type: dir}
  - {dst: /usr/share/roce_exporter/dashboards, type: dir}
  - {dst: /usr/share/doc/roce-exporter, type: dir}
  - {src: deploy/prometheus/*.yml, dst: /usr/share/roce_exporter/prometheus/}
  - {src: deploy/alertmanager/*, dst: /usr/share/roce_exporter/alertmanager/}
  - {src: dashboards/*.json, dst: /usr/share/roce_exporter/dashboards/}
  - {src: dashboards/provisioning.yml, dst: /usr/share/roce_exporter/dashboards/}
  - {src: docs/*.md, dst: /usr/share/doc/roce-exporter/}
  - {src: LICENSE, dst: /usr/share/doc/roce-exporter/copyright}

scripts:
  postinstall: deploy/packages/postinstall
  preremove: deploy/packages/preremove
  postremove: deploy/packages/postremove

# For useradd, and for the unit's /bin/kill.
overrides:
  deb:
    depends: [passwd, procps]
  rpm:
    depends: [/usr/sbin/useradd, /usr/bin/kill]
