apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cmd-params-cm
data:
  # The repository is sent to the sidecar for every render. Its history is not needed.
  reposerver.plugin.tar.exclusions: .git/*
  # Where an Application has manifest-generate-paths, only those paths are sent.
  reposerver.plugin.use.manifest.generate.paths: "true"
  # Argo CD stops a plugin when these time out, by default after 60 seconds. Native Helm gets 90.
  controller.repo.server.timeout.seconds: "120"
  server.repo.server.timeout.seconds: "120"
