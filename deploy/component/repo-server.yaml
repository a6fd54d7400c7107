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
        # Named so that it stays first: other patches reach it as containers/0.
        - name: argocd-repo-server
        - name: unflap
          image: unflap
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
