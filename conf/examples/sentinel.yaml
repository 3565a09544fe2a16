# A Redis that Sentinels watch. The module follows the master through failovers.
state_dir: /var/lib/streaming_stub
modules:
  EasyRedisModule:
    redis:
      username: cms
      password: ${REDIS_PASSWORD}
      sentinel:
        master: cms
        addresses: [192.0.2.1:26379, 192.0.2.2:26379, 192.0.2.3:26379]
