# Lets the sidecar read the CRDs of the cluster that it runs in. List it after ../component.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - rbac.yaml
patches:
  - path: repo-server.yaml
    target: { kind: Deployment, name: argocd-repo-server }
