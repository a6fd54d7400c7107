# Not part of the component, because a "namespace: argocd" above it would move the Role
# there and open Argo CD's own Secrets to the sidecar. Never include it under one.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - rbac.yaml
