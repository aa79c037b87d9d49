# The least that Prometheus needs. The compose file uses it as it is.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [rules.yml]

scrape_configs:
  # Every replica and shard goes in the one job.
  - job_name: lagwatch
    static_configs:
      - targets: ["lagwatch:9308"]
