# The central part of a fabric's monitoring: switches, diagnosis, alerts and dashboards.
name: roce

services:
  exporter:
    build: ../..
    command:
      - --config.file=/etc/roce_exporter/config.yml
      - --system.name=roce-central
      - --no-collector.rdma
      - --no-collector.ethtool
      - --no-collector.dcb
      - --prometheus.url=http://prometheus:9090
    volumes:
      - ./config:/etc/roce_exporter:ro
    ports: ["127.0.0.1:14791:14791"]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - ../prometheus:/etc/roce_rules:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped

  alertmanager:
    image: prom/alertmanager:v0.28.1
    volumes:
      - ../alertmanager:/etc/alertmanager:ro
      - alertmanager:/alertmanager
    ports: ["127.0.0.1:9093:9093"]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    volumes:
      - ./datasource.yml:/etc/grafana/provisioning/datasources/roce.yml:ro
      - ../../dashboards/provisioning.yml:/etc/grafana/provisioning/dashboards/roce.yml:ro
      - ../../dashboards:/var/lib/grafana/dashboards/roce:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]
    restart: unless-stopped

volumes:
  prometheus:
  alertmanager:
  grafana:
