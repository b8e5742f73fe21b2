# For clusters with the Prometheus Operator, and Grafana's dashboard sidecar.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - service-monitor.yaml
  - alerts.yaml
configMapGenerator:
  - name: starfeed-dashboard
    files: [starfeed.json=dashboard.json]
generatorOptions:
  # An older copy under another name would stay, and be loaded too.
  disableNameSuffixHash: true
  labels:
    grafana_dashboard: "1"
