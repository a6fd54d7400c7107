apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unflap-read-crds
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: unflap-read-crds
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: unflap-read-crds
subjects:
  - kind: ServiceAccount
    name: argocd-repo-server
    namespace: argocd
