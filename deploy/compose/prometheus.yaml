global:
  scrape_interval: 5s
  evaluation_interval: 5s
rule_files: [/tmp/starfeed-rules.yaml]
scrape_configs:
  - job_name: starfeed
    static_configs:
      - targets: ["starfeed:9464"]
