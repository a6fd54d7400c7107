# Never include this in a kustomization that sets "namespace:". That would move the Role to Argo CD's
# namespace, and let the sidecar read Argo CD's own Secrets. This is why it is not part of the component.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - rbac.yaml
