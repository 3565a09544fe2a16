# Every setting at its default. Keys that have no default are commented out. All are optional.
# Relative paths start from this file's folder, and ${NAME} in a value reads the environment.
# Check a file with `streaming_stub check -c FILE`; SIGHUP makes a running server read it again.

# Holds this node's id, the generated API token, snapshots and the private Redis. One server a folder.
state_dir: state

# The address that other servers are given for this node. It is the device link's own unless set here,
# and must be set when a listener is 0.0.0.0 or [::].
# advertise: 192.0.2.10

# debug, info, warning or error. The log goes to standard error.
log_level: info
# text, or json for one object a line.
log_format: text

api:
  # Plain HTTP: put a TLS proxy in front before it leaves a network that you trust.
  listen: 127.0.0.1:10080
  # Clients send it as "Authorization: Bearer TOKEN". Generated into state_dir/api_token when absent.
  # token: ${API_TOKEN}

# Over all nodes; past them the answer is 429 with Retry-After. 0 is no limit.
rate_limits:
  # From one address. A right token always gets in.
  failed_auth_per_minute: 60
  # IssueToken, for one viewer.
  tokens_per_minute: 300

# GET /sites/SITE/cameras, which comes from the page cache.
site_page:
  ttl: 10s
  # Fields of the wide record device/SERIAL to show with each camera, as [model, room].
  profile_fields: []

# EasyCMS's port: cameras and NVRs connect here, and so do apps that use its REST API.
device_link:
  # To listen beyond loopback, set secret or trusted_networks.
  listen: 127.0.0.1:10000
  # The port that others are given, if a router maps it to another. 0 is the listener's own.
  advertise_port: 0
  # What every device must send as its Token. Without it, devices must be in trusted_networks or on this machine.
  # secret: ${FLEET_SECRET}
  # Apps in these networks may use the REST API without the API token, as [10.0.0.0/8, "fd00::/8"].
  trusted_networks: []
  # A connection that completes no message for this long is closed, and its device goes offline.
  idle_timeout: 90s

# The cameras' stable RTSP URLs. It is opened when listen is set or media_nodes are listed. HLS is on the API's port.
rtsp:
  listen: 127.0.0.1:10554

video:
  # Where viewers' URLs begin, if not at this server's own listeners: a load balancer, or a TLS proxy.
  # rtsp_url: rtsp://video.example.com:554
  # http_url: https://video.example.com
  # The same for media nodes, which reach the API's port with their auth callback and the RTSP port for sources.
  # callback_url: http://10.0.0.5:10080
  # source_url: rtsp://10.0.0.5:10554
  # The nodes' keys come from it. The same on every server. Generated into state_dir/node_secret when absent.
  # node_secret: ${NODE_SECRET}
  poll_interval: 1s
  # How long a viewer waits for a camera to start.
  start_timeout: 10s
  # How long a stream stays on after its last viewer has left.
  linger: 5s

# MediaMTX servers, each run with the file from `streaming_stub node-config NAME`.
# media_nodes:
#   - name: a
#     api: http://127.0.0.1:9997
#     rtsp: rtsp://127.0.0.1:8554
#     hls: http://127.0.0.1:8888

# A camera with a source is fetched by its media node while somebody watches. One without is a device that
# pushes, and is listed only to give it a site.
# cameras:
#   - {serial: gate, channel: 1, name: Front gate, site: north, source: "rtsp://user:password@192.0.2.7/main"}

# A site with hours can be watched only within them. Once any site is listed, all must be.
# sites:
#   - {name: north, time_zone: Europe/Berlin, hours: [mon-fri 07:30-18:00, sat 09:00-12:00]}

modules:
  EasyRedisModule:
    redis:
      # With neither url nor sentinel, the host runs a private Redis in state_dir.
      # Also rediss://host for TLS and unix:///path?db=0. A Cluster is recognised from any member.
      # url: redis://127.0.0.1:6379/0
      # username: cms
      # password: ${REDIS_PASSWORD}

      # Goes before every key. Leave it empty to share a Redis with EasyCMS or EasyDarwin servers.
      key_prefix: ""
      # How long a call waits for Redis.
      timeout: 1s

      # In place of url. The username and password here are the Sentinels' own.
      sentinel:
        # master: cms
        # addresses: [192.0.2.1:26379, 192.0.2.2:26379, 192.0.2.3:26379]
        # username: watcher
        # password: ${SENTINEL_PASSWORD}
        db: 0
        tls: false

      tls:
        # The system's authorities are trusted when ca_file is absent.
        # ca_file: ca.pem
        # For a Redis that asks for a client certificate.
        # cert_file: client.pem
        # key_file: client.key
        # The name in the server's certificate, if it is not the host that is dialled.
        # server_name: redis.example.com
        verify: true

    # For each Redis master.
    pool:
      # Connections opened at the start.
      warm: 16
      # A connection that is given back while this many are idle is closed.
      max_idle: 64
      max_total: 128
      # Requests that may share one loan of a connection. 1 turns pipelining and batching off.
      pipeline_depth: 64
      # Calls that may wait at once, in the whole module. Further ones fail at once.
      max_pending: 65536

    rounds:
      # Whether this node copies closed rounds to SQLite. A round leaves Redis only after some node has.
      archive: true
      # state_dir/rounds.sqlite when absent.
      # archive_file: /var/lib/easyredis/rounds.sqlite
      # A round stays in Redis at least this long after its first archive, for the other nodes to take it.
      linger: 1h

    viewing:
      # Signs viewers' tokens: 32 bytes or more, the same on every node. Generated into state_dir/token_key when absent.
      # token_key: ${TOKEN_KEY}
      # Streams that one viewer may watch at once. 0 is no cap.
      max_streams: 0
      # How many of the latest playbacks ListViews keeps. 0 records none.
      recorded_views: 100000

    # A device is online for this long after its last heartbeat.
    device_ttl: 150s
    # A stream is live for this long after its last report.
    stream_ttl: 150s
    # A control or media node is alive for this long after its last report.
    node_ttl: 15s
    # A media node is held for a stream that has not arrived for this long.
    reservation_ttl: 15s
    # How long a device has to answer a command.
    command_timeout: 3s
    # Memory for each cache: routes, pages, wide records and used-up rate limits. 0 turns them off.
    cache_mb: 64
    # A forced refresh of a page is heeded once in this time.
    page_refresh_interval: 10s

    statistics:
      enabled: true
      # A call that takes longer counts as slow.
      slow_call: 2s

    health:
      # How often each site of the catalogue is checked.
      interval: 10s
      # A stream may be absent or stalled for this long before that is an alert.
      grace: 5s
      # A device is flapping when checks find it on a new connection three times within this.
      flap_window: 5m
      # A check that a worker has held for this long goes to another.
      takeover: 10s
      # A check that has waited for this long is dropped.
      max_age: 1m
