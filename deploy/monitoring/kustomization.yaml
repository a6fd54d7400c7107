# A PodMonitor and alert rules for the Prometheus Operator. List it after ../component.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - pod-monitor.yaml
  - alerts.yaml
patches:
  # Argo CD's manifests close every other port of the repo server.
  - target: { kind: NetworkPolicy, name: argocd-repo-server-network-policy }
    patch: |
      - op: add
        path: /spec/ingress/-
        value: { from: [{ namespaceSelector: {} }], ports: [{ port: 8638 }] }
