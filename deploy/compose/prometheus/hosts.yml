# The hosts that run roce_exporter, such as gpu1.example:14791. Prometheus notices a change by itself.
- targets: []
