# Adds the sidecar to argocd-repo-server. It keeps generated values in the namespace that ../state sets up.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: repo-server.yaml
    target: { kind: Deployment, name: argocd-repo-server }
  - path: parameters.yaml
    target: { kind: ConfigMap, name: argocd-cmd-params-cm }
