# Values for the argo-cd chart. Helm replaces lists, so if your own values set repoServer's env,
# extraContainers or volumes, or extraObjects, copy these entries into them.
configs:
  params:
    # The repository is sent to the sidecar for every render. Its history is not needed.
    reposerver.plugin.tar.exclusions: .git/*
    # Where an Application has manifest-generate-paths, only those paths are sent.
    reposerver.plugin.use.manifest.generate.paths: "true"
    # Argo CD stops a plugin when these time out, by default after 60 seconds. Native Helm gets 90.
    controller.repo.server.timeout.seconds: "120"
    server.repo.server.timeout.seconds: "120"

repoServer:
  # Only the sidecar gets the token.
  automountServiceAccountToken: false
  env:
    # By default a source is sent to a plugin in pieces of 1 KiB.
    - name: ARGOCD_CMP_CHUNK_SIZE
      value: "262144"
    # With a token, Helm uses the pod's namespace for an Application that names none. This does so without a token.
    # If your values already turned the token off, remove this and UNFLAP_HELM_NAMESPACE below.
    - name: HELM_NAMESPACE
      valueFrom:
        fieldRef: { fieldPath: metadata.namespace }
  extraContainers:
    - name: unflap
      image: registry.example.com/unflap:0.2.0 # the image that you built
      command: [tini, --, unflap, sidecar]
      ports:
        - { name: unflap-metrics, containerPort: 8638 }
      readinessProbe:
        httpGet: { path: /readyz, port: unflap-metrics }
        periodSeconds: 5
        timeoutSeconds: 5
      livenessProbe:
        httpGet: { path: /healthz, port: unflap-metrics }
        periodSeconds: 20
        timeoutSeconds: 10
      env:
        - name: UNFLAP_METRICS_ADDRESS
          value: ":8638"
        # Applies these argocd-cm settings to the plugin too.
        - name: UNFLAP_HELM_ENABLE
          valueFrom:
            configMapKeyRef: { name: argocd-cm, key: helm.enable, optional: true }
        - name: UNFLAP_KUSTOMIZE_ENABLE
          valueFrom:
            configMapKeyRef: { name: argocd-cm, key: kustomize.enable, optional: true }
        - name: UNFLAP_JSONNET_ENABLE
          valueFrom:
            configMapKeyRef: { name: argocd-cm, key: jsonnet.enable, optional: true }
        - name: UNFLAP_HELM_VALUES_FILE_SCHEMES
          valueFrom:
            configMapKeyRef: { name: argocd-cm, key: helm.valuesFileSchemes, optional: true }
        - name: UNFLAP_HELM_NAMESPACE
          valueFrom:
            fieldRef: { fieldPath: metadata.namespace }
        # The chart renders this list as a template, and the end of this value adds global.env to it.
        - name: UNFLAP_STATE_NAMESPACE
          value: unflap-state{{ with .Values.global.env }}{{ tpl (toYaml .) $ | nindent 2 }}{{ end }}
      envFrom:
        - configMapRef: { name: unflap-settings, optional: true }
      resources:
        requests: { cpu: 100m, memory: 256Mi }
        # Near this limit, the sidecar stops its largest render and goes on with the others.
        limits: { memory: 2Gi }
      # No runAsUser: the image has the repo server's user, and OpenShift assigns its own to both.
      securityContext:
        runAsNonRoot: true
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities: { drop: [ALL] }
        seccompProfile: { type: RuntimeDefault }
      volumeMounts:
        - { name: var-files, mountPath: /var/run/argocd }
        - { name: plugins, mountPath: /home/argocd/cmp-server/plugins }
        - { name: ssh-known-hosts, mountPath: /app/config/ssh, readOnly: true }
        - { name: tls-certs, mountPath: /app/config/tls, readOnly: true }
        # Adds global.extraVolumeMounts in the same way, for the files that global.env names.
        - mountPath: /tmp
          name: unflap-tmp{{ with .Values.global.extraVolumeMounts }}{{ toYaml . | nindent 2 }}{{ end }}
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
  # Generated passwords and certificates are stored as Secrets in this namespace. Keep no other Secret in it.
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: unflap-state
      annotations:
        # Deleting the namespace loses every stored value.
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
      # The CRDs of other clusters, from "unflap schemas --publish".
      - apiGroups: [""]
        resources: [configmaps]
        verbs: [get, list]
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
  - apiVersion: rbac.authorization.k8s.io/v1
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
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata:
      name: unflap
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: ClusterRole
      name: unflap
    subjects:
      - kind: ServiceAccount
        name: '{{ include "argo-cd.repoServer.serviceAccountName" . }}'
        namespace: '{{ include "argo-cd.namespace" . }}'
