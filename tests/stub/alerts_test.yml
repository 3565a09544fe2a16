# For `promtool test rules`: a sound node raises no alert, and each fault raises its own.
rule_files: [../../conf/prometheus/alerts.yml]
tests:
  - name: a sound node
    interval: 1m
    input_series:
      - {series: 'up{job="streaming_stub"}', values: 1+0x30}
      - {series: easyredis_redis_ready, values: 1+0x24 0 1+0x4}
      - {series: easyredis_redis_warning, values: 0+0x30}
      - {series: 'easyredis_calls_total{role="GetDevice"}', values: 0+1000x30}
      - {series: 'easyredis_call_errors_total{role="GetDevice",code="not_found"}', values: 0+500x30}
      - {series: 'easyredis_call_errors_total{role="GetDevice",code="not_sent"}', values: 0+5x30}
      - {series: 'easyredis_call_duration_seconds_bucket{role="GetDevice",le="0.25"}', values: 0+1000x30}
      - {series: 'easyredis_call_duration_seconds_bucket{role="GetDevice",le="0.5"}', values: 0+1000x30}
      - {series: 'easyredis_call_duration_seconds_bucket{role="GetDevice",le="+Inf"}', values: 0+1000x30}
      - {series: easyredis_pending_calls, values: 10+0x30}
      - {series: easyredis_pending_calls_limit, values: 100+0x30}
      - {series: easyredis_redis_connections_lost_total, values: 0+0x14 64+0x15}
      - {series: 'easyredis_media_nodes{state="open"}', values: 1+0x30}
      - {series: 'easyredis_media_nodes{state="full"}', values: 0+0x30}
      - {series: easyredis_devices, values: 100+0x19 90+0x10}
    promql_expr_test:
      - expr: count by (alertname) (count_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples: []

  - name: every fault
    interval: 1m
    input_series:
      - {series: 'up{job="streaming_stub"}', values: 0+0x30}
      - {series: 'easyredis_redis_ready{instance="a"}', values: 0+0x30}
      - {series: 'easyredis_redis_ready{instance="b"}', values: 1+0x30}
      - {series: 'easyredis_redis_warning{instance="b"}', values: 1+0x30}
      - {series: 'easyredis_calls_total{role="GetDevice"}', values: 0+1000x30}
      - {series: 'easyredis_call_errors_total{role="GetDevice",code="not_sent"}', values: 0+20x30}
      - {series: 'easyredis_call_duration_seconds_bucket{role="GetDevice",le="0.25"}', values: 0+900x30}
      - {series: 'easyredis_call_duration_seconds_bucket{role="GetDevice",le="0.5"}', values: 0+1000x30}
      - {series: 'easyredis_call_duration_seconds_bucket{role="GetDevice",le="+Inf"}', values: 0+1000x30}
      - {series: easyredis_pending_calls, values: 60+0x30}
      - {series: easyredis_pending_calls_limit, values: 100+0x30}
      - {series: easyredis_redis_connections_lost_total, values: 0+16x30}
      - {series: 'easyredis_media_nodes{state="open"}', values: 0+0x30}
      - {series: 'easyredis_media_nodes{state="full"}', values: 2+0x30}
      - {series: easyredis_devices, values: 100+0x19 70+0x10}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="EasyRedisNodeDown"}', value: 1}
          - {labels: '{alertname="EasyRedisNotReady"}', value: 1}
          - {labels: '{alertname="EasyRedisNeedsAttention"}', value: 1}
          - {labels: '{alertname="EasyRedisCallsFailing"}', value: 1}
          - {labels: '{alertname="EasyRedisCallsSlow"}', value: 1}
          - {labels: '{alertname="EasyRedisQueueFilling"}', value: 1}
          - {labels: '{alertname="EasyRedisConnectionsBreaking"}', value: 1}
          - {labels: '{alertname="EasyRedisNoMediaNode"}', value: 1}
          - {labels: '{alertname="EasyRedisDevicesLost"}', value: 1}
