# shellcheck shell=bash
# Starts and stops the demo's processes.

: "${DEMO_ENVOY_PORT:=10000}" "${DEMO_TOOLGATE_PORT:=9001}" "${DEMO_UPSTREAM_PORT:=8080}"
gateway=http://127.0.0.1:$DEMO_ENVOY_PORT

work=$(mktemp -d)
pids=()

stop_stack() {
  trap '' INT TERM HUP
  if ((${#pids[@]})); then
    kill "${pids[@]}" 2>/dev/null || true
    wait
  fi
  rm -rf "$work"
}
trap stop_stack EXIT
trap 'exit 130' INT
trap 'exit 143' TERM HUP

# start NAME PORT_VARIABLE READY_TEXT COMMAND...
# Waits for READY_TEXT in the log: an open port could be another program's.
# A port of 0 is replaced by the one that ends that line.
start() {
  local name=$1 variable=$2 ready=$3 log=$work/$1.log deadline=$((SECONDS + 30)) pid
  shift 3
  : >"$log"
  "$@" >>"$log" 2>&1 &
  pid=$!
  pids+=("$pid")

  until grep -q "$ready" "$log"; do
    if ! kill -0 "$pid" 2>/dev/null || ((SECONDS > deadline)); then
      grep -qi 'address already in use' "$log" &&
        die "port ${!variable}, for $name, is taken. Free it, or set $variable to another."
      tail -n 5 "$log" >&2
      die "$name did not start."
    fi
    sleep 0.1
  done
  ((${!variable})) || printf -v "$variable" %s "$(sed -n "/$ready/s/.*://p" "$log")"
  printf '  %-9s 127.0.0.1:%s\n' "$name" "${!variable}"
}

# The shipped configuration, on the demo's ports, and on loopback only. Port reuse
# goes off, or two Envoys would share a port without a word. /mcp gets a route with
# a short timeout, for the call that hangs.
envoy_config() {
  sed -e "s/0\.0\.0\.0, port_value: 10000}/127.0.0.1, port_value: $DEMO_ENVOY_PORT}\\
      enable_reuse_port: false/" -e t \
    -e 's|^\( *\)- match: {prefix: /}|\1- {match: {path: /mcp}, route: {cluster: upstream, timeout: 3s}}\
&|' \
    -e "s/port_value: 9001}/port_value: $DEMO_TOOLGATE_PORT}/" -e t \
    -e "s/port_value: 8080}/port_value: $DEMO_UPSTREAM_PORT}/" envoy/envoy.yaml
}

# Four example packs in one folder. The coding agent's takes /agent/*, and the mail
# assistant's /mail/*. The briefing's takes /mcp, and gets a new key, whose tokens
# are $work/editor.jwt, $work/intern.jwt and $work/approver.jwt.
gather_packs() {
  mkdir "$work/packs"
  cp examples/quickstart/pack.yaml "$work/packs/quickstart.yaml"
  cp examples/briefing/send_briefing.*.json "$work/packs"
  { cat examples/briefing/pack.yaml && echo 'match: {paths: [/mcp]}'; } >"$work/packs/briefing.yaml"
  { cat examples/coding-agent/pack.yaml && echo 'match: {paths: ["/agent/*"]}'; } >"$work/packs/coding-agent.yaml"
  # With the same issuer, so that one approver answers for both.
  local issuer='jwt: {issuer: "https://id.example.org", audience: briefings, jwks: keys.json}'
  { sed "s|^identity:|&\\
  $issuer|" examples/mail-assistant/pack.yaml && echo 'match: {paths: ["/mail/*"]}'; } >"$work/packs/mail-assistant.yaml"
  "$work/issuer" "$work"
  mv "$work/keys.json" "$work/packs"
}

# serve ARGUMENT... runs in the background, so exec leaves one process to stop.
serve() {
  exec ./toolgate serve --pack "$work/packs" --store "$work/toolgate.db" --admin 127.0.0.1:0 "$@"
}

# toolgate also listens as a proxy, for the scene with mail.
start_with_envoy() {
  envoy_config >"$work/envoy.yaml"
  start toolgate DEMO_TOOLGATE_PORT 'proxy listening' serve --grpc "127.0.0.1:$DEMO_TOOLGATE_PORT" \
    --listen 127.0.0.1:0 --upstream "http://127.0.0.1:$DEMO_UPSTREAM_PORT"
  start Envoy DEMO_ENVOY_PORT 'starting main dispatch loop' \
    "${ENVOY:-envoy}" --config-path "$work/envoy.yaml" --disable-hot-restart --concurrency 1
}

# The proxy takes Envoy's port. Its timeout is short, for the call that hangs.
start_with_proxy() {
  start toolgate DEMO_ENVOY_PORT 'proxy listening' \
    serve --listen "127.0.0.1:$DEMO_ENVOY_PORT" --upstream "http://127.0.0.1:$DEMO_UPSTREAM_PORT" --upstream-timeout 3s
}

start_stack() {
  local variable
  for variable in DEMO_ENVOY_PORT DEMO_TOOLGATE_PORT DEMO_UPSTREAM_PORT; do
    [[ ${!variable} =~ ^[1-9][0-9]{0,4}$ && ${!variable} -le 65535 ]] ||
      die "$variable must be a port from 1 to 65535."
  done
  go build -o "$work" ./examples/upstream ./examples/briefing ./examples/briefing/issuer
  gather_packs

  narrate "toolgate judges each request under the packs in examples/quickstart, briefing, coding-agent and mail-assistant."
  briefing_port=0
  start briefing briefing_port listening "$work/briefing" -listen 127.0.0.1:0 -stateless -json
  start upstream DEMO_UPSTREAM_PORT listening \
    "$work/upstream" -listen "127.0.0.1:$DEMO_UPSTREAM_PORT" -mcp "127.0.0.1:$briefing_port"
  "start_with_$way"
  console=$(sed -n 's/.*admin listening on //p' "$work/toolgate.log")
  proxy=http://$(sed -n 's/.*proxy listening on //p' "$work/toolgate.log")
  printf '  %-9s %s\n' console "$console"
}

# Prints toolgate's log from here on, until the user ends the demo.
follow_decisions() {
  trap 'exit 0' INT
  tail -n 0 -f "$work/toolgate.log" &
  pids+=("$!")
  wait
}
