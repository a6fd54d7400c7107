apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: unflap
spec:
  groups:
    - name: unflap
      rules:
        - alert: UnflapDown
          expr: absent(unflap_build_info)
          for: 10m
          labels: { severity: critical }
          annotations:
            summary: No unflap sidecar answers, so no Application on the plugin can be refreshed or synced.
        - alert: UnflapStoreErrors
          expr: sum(increase(unflap_store_errors_total[15m])) > 0
          labels: { severity: warning }
          annotations:
            summary: Renders fail on the store of generated values. The sidecar's log has the Application and the cause.
        - alert: UnflapRendersFailing
          expr: sum(rate(unflap_renders_total{result!="success"}[15m])) / sum(rate(unflap_renders_total[15m])) > 0.25
          for: 30m
          labels: { severity: warning }
          annotations:
            summary: More than a quarter of renders fail or are given up. The sidecar's log names the Applications.
        - alert: UnflapRendersWaiting
          expr: min_over_time(unflap_renders_waiting[10m]) > 0
          labels: { severity: warning }
          annotations:
            summary: Renders have been queuing for ten minutes. Raise UNFLAP_MAX_RENDERS, or add a repo server replica.
        - alert: UnflapCertificateExpiring
          expr: max by (application, field) (unflap_certificate_expiry_timestamp_seconds) - time() < 7 * 86400
          for: 1h
          labels: { severity: warning }
          annotations:
            summary: The generated certificate in {{ $labels.field }} of {{ $labels.application }} expires within a week.
