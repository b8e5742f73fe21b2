# An overlay adds the ConfigMap `starfeed`, as ../example does. You make the Secret `starfeed`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - reload.yaml
