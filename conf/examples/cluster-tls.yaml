# A Redis Cluster over TLS. Name any member: the module finds the others.
state_dir: /var/lib/streaming_stub
modules:
  EasyRedisModule:
    redis:
      url: rediss://redis.example.com:6379
      password: ${REDIS_PASSWORD}
