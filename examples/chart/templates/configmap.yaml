apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  host: {{ .Release.Name }}.{{ .Release.Namespace }}.svc
  motd: {{ .Values.motd }}
