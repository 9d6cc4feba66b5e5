apiVersion: v2
name: roce-exporter
description: Monitors the NICs and switches of a lossless RoCEv2 fabric for Prometheus.
version: 0.1.0
# A shard learns its number from the label apps.kubernetes.io/pod-index.
kubeVersion: ">=1.28.0-0"
