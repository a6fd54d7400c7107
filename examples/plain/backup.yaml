# One misspelled field makes Argo CD compare this Deployment literally. The cluster stores no empty
# env value and writes 0.5 as 500m, so it is OutOfSync right after every sync.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: backup
spec:
  selector:
    matchLabels:
      app: backup
  template:
    metadata:
      labels:
        app: backup
    spec:
      initContainers:
        - name: wait
          image: example.com/wait:1.4
          env:
            - name: WAIT_FOR_SERVICE
              value: api
            - name: WAIT_FOR_JOB
              value: ""
      containers:
        - name: backup
          image: example.com/backup:2.1
          resources:
            requests:
              cpu: 0.5
          securityContext:
            readOnlyRootFilesystem: true
            redOnlyRootFilesystem: null
