#!/usr/bin/env bash
# Puts the lab and each SDK's agents in a network namespace of their own, and runs check_hosts.py.
#   hosts.sh PYTHON JAVASCRIPT_FOLDER
set -euo pipefail
if [ -z "${HOSTS_INSIDE:-}" ]; then
  enter=(unshare --map-root-user)
  "${enter[@]}" --net true 2>/dev/null || enter=(sudo --preserve-env=A2APARK unshare)
  exec "${enter[@]}" --net --mount --pid --fork --kill-child env HOSTS_INSIDE=1 "PATH=$PATH:/usr/sbin" "$0" "$@"
fi

mount -t tmpfs none /run
ip link set lo up
host() { # NAME NUMBER
  ip netns add "$1"
  ip link add "to-$1" type veth peer name eth0 netns "$1"
  ip address add "10.77.$2.1/24" dev "to-$1"
  ip link set "to-$1" up
  ip -n "$1" address add "10.77.$2.2/24" dev eth0
  ip -n "$1" link set eth0 up
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj "/CN=$1" \
    -addext "subjectAltName=IP:10.77.$2.2" -keyout "/run/$1.key" -out "/run/$1.pem" 2>/dev/null
}
host python 1
host js 2
cat /run/python.pem /run/js.pem >/run/roots.pem

export PARK_A2A_TOKEN=the-token-of-the-interop-agents PYTHONPATH=examples/adapter
exec 3< <(AGENT_HOST=10.77.1.2 AGENT_TLS=/run/python exec ip netns exec python "$1" interop/python/agent_1_0.py)
exec 4< <(AGENT_HOST=10.77.2.2 AGENT_TLS=/run/js exec ip netns exec js node "$2/agent_1_0.js")
read -r -t 60 python_agents <&3
read -r -t 60 js_agents <&4
python3 interop/check_hosts.py "$python_agents" "$js_agents" /run/roots.pem
