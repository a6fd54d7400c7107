# Publishes the CRDs of other clusters every hour. It needs the Secret unflap-clusters: see docs/configuration.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - cron-job.yaml
images:
  - name: unflap
    newName: registry.example.com/unflap # the image that you built
    newTag: 0.2.0
