# /usr/share/easyredis/conf has every key at its default, and examples for a shared Redis, Sentinel and Cluster.
# After a change, run `systemctl reload streaming_stub`. The log names the keys that need a restart.

# The one folder that the service may write.
state_dir: /var/lib/streaming_stub

api:
  listen: 127.0.0.1:10080
device_link:
  listen: 127.0.0.1:10000

# No Redis is named, so the service runs a private one in state_dir.
