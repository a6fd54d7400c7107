# Generated passwords and certificates are stored as Secrets in this namespace. Keep no other Secret in it.
apiVersion: v1
kind: Namespace
metadata:
  name: unflap-state
  annotations:
    # Deleting the namespace loses every stored value.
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
  # The CRDs of other clusters, from "unflap schemas --publish".
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list]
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unflap
rules:
  # The Application that is being rendered, in whichever namespace it is.
  - apiGroups: [argoproj.io]
    resources: [applications]
    verbs: [get]
  # A project's sourceRepos, and the global projects that add to them.
  - apiGroups: [argoproj.io]
    resources: [appprojects]
    verbs: [list]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [argocd-cm]
    verbs: [get]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: unflap
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: unflap
subjects:
  - kind: ServiceAccount
    name: argocd-repo-server
    namespace: argocd
