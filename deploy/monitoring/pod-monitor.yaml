apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: unflap
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: argocd-repo-server
  podMetricsEndpoints:
    - port: unflap-metrics
