# Argo CD with the sidecar and its store: kubectl apply --server-side -k deploy
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - argo-cd
  - state
images:
  - name: unflap
    newName: registry.example.com/unflap # the image that you built
    newTag: 0.2.0
