# Remembered passwords and certificates are Secrets in this namespace. Keep nothing else in it.
apiVersion: v1
kind: Namespace
metadata:
  name: unflap-state
  annotations:
    # Losing the namespace rotates every generated value.
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: unflap
  namespace: unflap-state
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, create, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: unflap
  namespace: unflap-state
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: unflap
subjects:
  - kind: ServiceAccount
    name: argocd-repo-server
    namespace: argocd
