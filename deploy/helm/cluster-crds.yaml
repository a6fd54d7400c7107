# Lets the sidecar read the CRDs of the cluster that it runs in.
# It does so once the ConfigMap unflap-settings has UNFLAP_CLUSTER_CRDS: "true".
repoServer:
  clusterRoleRules:
    enabled: true
    rules:
      - apiGroups: [apiextensions.k8s.io]
        resources: [customresourcedefinitions]
        verbs: [get, list]
