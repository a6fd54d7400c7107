apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
spec:
  template:
    spec:
      containers:
        - name: argocd-repo-server
        - name: unflap
          env:
            - name: UNFLAP_CLUSTER_CRDS
              value: "true"
