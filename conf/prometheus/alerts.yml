# Example alerts for a Prometheus job named streaming_stub. docs/monitoring.md has the job.
groups:
  - name: easyredis
    rules:
      - alert: EasyRedisNodeDown
        expr: up{job="streaming_stub"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer, or refuses Prometheus's token."

      - alert: EasyRedisNotReady
        expr: easyredis_redis_ready == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot write to Redis. Its /readyz says why."

      - alert: EasyRedisNeedsAttention
        expr: easyredis_redis_warning == 1 and easyredis_redis_ready == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} serves, but its /readyz has a warning."

      # The other codes are the callers' doing, or have an alert of their own.
      - alert: EasyRedisCallsFailing
        expr: |
          sum without (role, code) (rate(easyredis_call_errors_total{code=~"not_sent|outcome_unknown|refused"}[5m]))
            / sum without (role) (rate(easyredis_calls_total[5m])) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the calls on {{ $labels.instance }} fail."

      # Other roles may wait for a device or for a page's builder.
      - alert: EasyRedisCallsSlow
        expr: |
          histogram_quantile(0.99, sum without (role) (
            rate(easyredis_call_duration_seconds_bucket{role=~"SetDevice|GetDevice|GetAssociatedDarwin"}[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "On {{ $labels.instance }}, one call to Redis in a hundred takes over 250 ms."

      - alert: EasyRedisQueueFilling
        expr: easyredis_pending_calls / easyredis_pending_calls_limit > 0.5
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has used over half of pool.max_pending."

      - alert: EasyRedisConnectionsBreaking
        expr: rate(easyredis_redis_connections_lost_total[5m]) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps losing its connections to Redis."

      - alert: EasyRedisNoMediaNode
        expr: max by (job) (easyredis_media_nodes{state="open"}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Every media node is dead, draining or full, so no new stream can start."

      - alert: EasyRedisDevicesLost
        expr: sum by (job) (easyredis_devices) < 0.8 * sum by (job) (easyredis_devices offset 15m)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Over a fifth of the devices have gone offline within 15 minutes."
