#!/usr/bin/env bash
# Trains PAIRS pairs of each kind of learner, plays them through the lab, forces a price cut, and reports.
#   run.sh PAIRS FOLDER
set -euo pipefail
pairs=$1 out=$2 a2apark=${A2APARK:-a2apark}
mkdir -p "$out"
go build -C "$(dirname "$0")" -o "$(realpath "$out")/qlearning"
exec 3< <(exec "$out/qlearning" --addr 127.0.0.1:0)
learners=$!
trap 'kill $learners' EXIT
read -r -t 30 _ _ with_memory _ without_memory <&3

"$a2apark" lab run pricing --set opening=patient --set periods=24 --reps "$pairs" \
  --cast "memory=$with_memory" --cast "no-memory=$without_memory" --out "$out/run"
"$a2apark" lab fork "$out/run" --round 12 --answer 'firm-1={"price": 1.47}' --out "$out/cut"
"$a2apark" lab report "$out/run" "$out/cut" --out "$out/report"
