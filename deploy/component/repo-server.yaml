apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
spec:
  template:
    spec:
      # Only the sidecar gets the token.
      automountServiceAccountToken: false
      containers:
        # Listed first so that it stays first: other patches refer to it as containers/0.
        - name: argocd-repo-server
          env:
            # By default a source is sent to a plugin in pieces of 1 KiB.
            - name: ARGOCD_CMP_CHUNK_SIZE
              value: "262144"
        - name: unflap
          image: unflap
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
            - name: UNFLAP_STATE_NAMESPACE
              value: unflap-state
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
