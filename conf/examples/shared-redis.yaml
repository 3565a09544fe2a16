# One of several nodes on one Redis. Give each node its own address, and all the same secrets.
state_dir: /var/lib/streaming_stub
advertise: 192.0.2.10
api:
  listen: 0.0.0.0:10080
  token: ${API_TOKEN}
device_link:
  listen: 0.0.0.0:10000
  secret: ${FLEET_SECRET}
modules:
  EasyRedisModule:
    redis:
      url: redis://192.0.2.5:6379/0
      password: ${REDIS_PASSWORD}
    viewing:
      token_key: ${TOKEN_KEY}
