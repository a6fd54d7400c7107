# Values for the argo-cd chart. Helm replaces lists, so if your own values set extraContainers,
# volumes or extraObjects, copy these entries into them.
configs:
  params:
    # The repository is sent to the sidecar for every render. Its history is not needed.
    reposerver.plugin.tar.exclusions: .git/*

repoServer:
  # Only the sidecar gets the token.
  automountServiceAccountToken: false
  extraContainers:
    - name: unflap
      image: registry.example.com/unflap:0.1.0 # the image that you built
      command: [/var/run/argocd/argocd-cmp-server]
      env:
        - name: UNFLAP_STATE_NAMESPACE
          value: unflap-state
      envFrom:
        - configMapRef: { name: unflap-settings, optional: true }
      resources:
        requests: { cpu: 100m, memory: 256Mi }
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities: { drop: [ALL] }
        seccompProfile: { type: RuntimeDefault }
      volumeMounts:
        - { name: var-files, mountPath: /var/run/argocd }
        - { name: plugins, mountPath: /home/argocd/cmp-server/plugins }
        - { name: ssh-known-hosts, mountPath: /app/config/ssh, readOnly: true }
        - { name: tls-certs, mountPath: /app/config/tls, readOnly: true }
        - { name: unflap-tmp, mountPath: /tmp }
        - { name: unflap-files, mountPath: /etc/unflap, readOnly: true }
        - { name: unflap-token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true }
  volumes:
    # Not the repo server's own /tmp, which holds every repository.
    - name: unflap-tmp
      emptyDir: {}
    - name: unflap-files
      secret: { secretName: unflap-files, optional: true }
    - name: unflap-token
      projected:
        sources:
          - serviceAccountToken: { path: token }
          - configMap:
              name: kube-root-ca.crt
              items: [{ key: ca.crt, path: ca.crt }]

extraObjects:
  # Remembered passwords and certificates are Secrets in this namespace. Keep nothing else in it.
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: unflap-state
      annotations:
        # Losing the namespace rotates every generated value.
        argocd.argoproj.io/sync-options: Prune=false,Delete=false
        helm.sh/resource-policy: keep
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata:
      name: unflap
      namespace: unflap-state
    rules:
      - apiGroups: [""]
        resources: [secrets]
        verbs: [get, list, create, update, delete]
  - apiVersion: rbac.authorization.k8s.io/v1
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
        name: '{{ include "argo-cd.repoServer.serviceAccountName" . }}'
        namespace: '{{ include "argo-cd.namespace" . }}'
