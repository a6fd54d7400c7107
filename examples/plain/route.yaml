# The cluster fills in this route's lists and assigns the Service an address. Both then differ from Git.
apiVersion: v1
kind: Service
metadata:
  name: backup
spec:
  clusterIP: ""
  selector:
    app: backup
  ports:
    - port: 8080
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: backup
spec:
  parentRefs:
    - name: public
  rules:
    - backendRefs:
        - name: backup
          port: 8080
