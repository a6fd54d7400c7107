apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cmd-params-cm
data:
  # The repository is sent to the sidecar for every render. Its history is not needed.
  reposerver.plugin.tar.exclusions: .git/*
