apiVersion: v2
name: lagwatch
description: Exports Kafka consumer lag to Prometheus
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.25.0-0"
keywords: [kafka, lag, prometheus, exporter]
