# A namespace of its own keeps the clusters' credentials away from the sidecar.
apiVersion: v1
kind: Namespace
metadata:
  name: unflap-schemas
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: publish-schemas
  namespace: unflap-schemas
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: publish-schemas
  namespace: unflap-state
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [list, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: publish-schemas
  namespace: unflap-state
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: publish-schemas
subjects:
  - kind: ServiceAccount
    name: publish-schemas
    namespace: unflap-schemas
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: publish-schemas
  namespace: unflap-schemas
spec:
  schedule: "17 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 1
      activeDeadlineSeconds: 1800
      template:
        spec:
          serviceAccountName: publish-schemas
          restartPolicy: Never
          containers:
            - name: unflap
              image: unflap
              command: [unflap, schemas, --publish, --from-all, --in-cluster]
              env:
                - { name: KUBECONFIG, value: /etc/clusters/kubeconfig }
              resources:
                requests: { cpu: 100m, memory: 256Mi }
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: { drop: [ALL] }
                seccompProfile: { type: RuntimeDefault }
              volumeMounts:
                - { name: clusters, mountPath: /etc/clusters, readOnly: true }
          volumes:
            - name: clusters
              secret: { secretName: unflap-clusters }
