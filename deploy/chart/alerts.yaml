# A Prometheus rule file. With monitoring.alerts, the chart wraps it in a PrometheusRule.
groups:
  - name: aksflow
    rules:
      - alert: AksflowClusterStalled
        expr: max by (cluster_namespace, cluster) (aksflow_cluster_stalled_seconds) > 900
        labels: {severity: warning}
        annotations:
          summary: Cluster {{ $labels.cluster_namespace }}/{{ $labels.cluster }} is stalled and needs attention.
          description: The Stalled condition of its control plane, or of a pool, says what to do.
      - alert: AksflowServiceDown
        expr: absent(aksflow_clusters) or absent(aksflow_check_ok{check="worker"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No aksflow bridge, or no aksflow worker, is being scraped.
          description: Clusters keep running, but spec changes are not applied.
      - alert: AksflowCheckFailing
        expr: max by (check, job) (aksflow_check_ok) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The readiness check "{{ $labels.check }}" fails on every replica.
          description: The body of /readyz says why.
      - alert: AksflowThrottled
        expr: sum by (limit) (rate(aksflow_arm_throttled_total[10m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Azure keeps throttling aksflow on the limit {{ $labels.limit }}.
          description: Look for other clients in the subscription, or raise resyncSeconds.
      - alert: AksflowAzureErrors
        expr: >-
          sum(rate(aksflow_arm_requests_total{status=~"0|5.."}[10m]))
          / sum(rate(aksflow_arm_requests_total[10m])) > 0.2
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: More than a fifth of the calls to Azure get a server error or no response.
          description: Check the worker's network path and Azure's status. Steps are retried.
