# Goes in Grafana's provisioning/dashboards folder. The four JSON files go in the path below.
apiVersion: 1
providers:
  - name: roce_exporter
    type: file
    folder: RoCE
    options:
      path: /var/lib/grafana/dashboards/roce
