# An example. The rules work at scrape intervals from 5 to 60 s; a storm pages within 45 s at 5 s.
global:
  scrape_interval: 5s
  scrape_timeout: 4s
  evaluation_interval: 30s

rule_files:
  - "*.rules.yml"

alerting:
  alertmanagers:
    - static_configs:
        - targets: [alertmanager.example:9093]

scrape_configs:
  - job_name: roce-hosts
    static_configs:
      - targets: [gpu1.example:14791, gpu2.example:14791]

  # One scrape for each switch. The exporter lists its own address, with the switch as `__param_target`.
  - job_name: roce-switches
    http_sd_configs:
      - url: http://roce-exporter.example:14791/targets
    relabel_configs:
      - source_labels: [__param_target]
        target_label: instance
