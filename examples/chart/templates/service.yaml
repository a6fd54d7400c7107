apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  clusterIP: {{ .Values.clusterIP | quote }}
  selector:
    app: {{ .Release.Name }}
  ports:
    - port: 5432
