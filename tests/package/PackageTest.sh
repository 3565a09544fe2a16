#!/usr/bin/env bash
# PackageTest.sh CLAIM BUILD_FOLDER: runs the function CLAIM in an empty folder outside the checkout.
set -euo pipefail
source=$(realpath "$(dirname "$0")/../..") build=$(realpath "$2") scratch=$(mktemp -d) server=
cd "$scratch"

clean_up() {
  if [[ -n $server ]] && kill "$server" 2>/dev/null; then wait "$server" || true; fi
  rm -rf "$scratch"
}
trap clean_up EXIT

fail() { echo "FAILED: $*" >&2 && exit 1; }

# has TEXT PART...
has() {
  local part
  for part in "${@:2}"; do [[ $1 == *"$part"* ]] || fail "no '$part' in: $1"; done
}

# await SECONDS COMMAND...: until it succeeds, while the server lives.
await() {
  local deadline=$((SECONDS + $1))
  until "${@:2}" &>attempt; do
    kill -0 "$server" || fail "the server has ended"
    ((SECONDS < deadline)) || fail "gave up on ${*:2}: $(<attempt)"
    sleep 0.2
  done
}

# The settings that the package ships, on free ports and patient with a busy machine.
write_settings() {
  sed -e "s|/var/lib/streaming_stub|$scratch/state|" -e 's/:100[08]0$/:0/' "$1" >stub.yaml
  echo 'modules: {EasyRedisModule: {redis: {timeout: 20s}, node_ttl: 5m}}' >>stub.yaml
}

has_no_devices() { [[ $("$1" call -c stub.yaml ListDevices) == *'"devices": []'* ]]; }

# main_job PROGRAM: a camera connects to the server that is starting, and its stream is placed and found.
main_job() {
  local call=("$1" call -c stub.yaml)
  await 60 "${call[@]}" SetMediaNode node=a ip=192.0.2.5 http_port=10008 rtsp_port=554 load=0
  setpriv --pdeathsig KILL "$1" simulate -c stub.yaml --cameras 1 >/dev/null &
  local camera=$!
  await 60 "${call[@]}" GetDevice serial=cam1
  has "$("${call[@]}" GetAssociatedDarwin serial=cam1 channel=1)" '"ip": "192.0.2.5"' '"is_on": false'
  "${call[@]}" UpdateStreamInfo serial=cam1 channel=1 node=a live=true
  has "$("${call[@]}" GetAssociatedDarwin serial=cam1 channel=1)" '"node": "a"' '"is_on": true'
  kill "$camera"
  await 60 has_no_devices "$1"
  kill "$server"
  wait "$server" || fail "the server stopped with status $?"
  server=
}

TheDebServes() {
  cpack --config "$build/CPackConfig.cmake" -B made
  has "$(dpkg-deb --field made/*.deb Depends)" libhiredis libevent libssl libprometheus-cpp-core redis-server
  dpkg-deb --raw-extract made/*.deb root
  local settings
  settings=$(<root/DEBIAN/conffiles)
  has "$(<"root$settings")" 'state_dir: /var/lib/streaming_stub'
  [[ -x root/DEBIAN/postinst && -f root/usr/lib/pkgconfig/easyredismodule.pc ]] || fail "files are missing"

  # What the unit would run, with its paths led here.
  local command
  command=$(sed -n 's/^ExecStart=//p' root/usr/lib/systemd/system/streaming_stub.service)
  has "$command" "-c $settings"
  write_settings "root$settings"
  read -ra command <<<"root${command/"$settings"/stub.yaml}"
  "${command[@]}" &
  server=$!
  main_job root/usr/bin/streaming_stub
}

AHostInCBuildsAgainstAnInstallation() {
  cmake --install "$build" --component module --prefix "$scratch/first"
  mv first moved
  local example=moved/share/easyredis/example
  cmake -S $example -B by-cmake -G Ninja -DCMAKE_PREFIX_PATH="$scratch/moved"
  cmake --build by-cmake
  export PKG_CONFIG_PATH=$scratch/moved/lib/pkgconfig
  # shellcheck disable=SC2046
  cc -std=c11 -Wall -Wextra -Wpedantic -Werror $example/host.c -o by-pkg-config \
    $(pkg-config --cflags --libs easyredismodule) -DMODULE_PATH="\"$(pkg-config --variable=module easyredismodule)\""

  "${EASY_REDIS_SERVER:-redis-server}" --port 0 --unixsocket redis.sock --save '' --loglevel warning &
  server=$!
  await 60 redis-cli -s redis.sock ping
  local host way output
  for host in by-cmake/host ./by-pkg-config; do
    output=$($host "unix://$scratch/redis.sock") || fail "$host: $output"
    for way in call dispatch; do
      has "$output" "$way TTL: ok" "$way SetDevice: ok" "$way GetAssociatedDarwin: rtsp://192.0.2.5:554" \
        "$way DelDevice: removed"
    done
  done
  has "$(redis-cli -s redis.sock hget example:EasyDarwin:a IP)" 192.0.2.5
}

# The repository is made of the checkout's files, as they may be ahead of its own, or it may have none.
ACloneBuildsAndServes() {
  unset "${!GIT_@}"
  export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
  local origin=(git -C "$source" --git-dir "$scratch/origin.git" --work-tree "$source")
  git init --quiet --bare --initial-branch main origin.git
  "${origin[@]}" add --all
  "${origin[@]}" -c user.name=test -c user.email=test@example.com commit --quiet --message Everything
  git clone --quiet "file://$scratch/origin.git" clone

  write_settings clone/streaming_stub/package/streaming_stub.yaml
  clone/scripts/run -c stub.yaml &
  server=$!
  await 1200 test -e state/api.listen
  main_job clone/build/release/bin/streaming_stub
}

"$1"
