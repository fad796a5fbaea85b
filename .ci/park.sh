# shellcheck shell=bash
# For the scripts in steps/: a scratch folder, Python tools, and a park on loopback.

CI_TOOLS=${CI_TOOLS:-$HOME/.cache/a2apark-ci}
scratch=$(mktemp -d)
parks=()
trap '[ ${#parks[@]} = 0 ] || kill "${parks[@]}"; wait; chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT

# python_tools NAME PIP_ARGUMENT... installs packages in $CI_TOOLS/NAME.
python_tools() {
  [ -x "$CI_TOOLS/$1/bin/pip" ] || python3 -m venv "$CI_TOOLS/$1"
  "$CI_TOOLS/$1/bin/pip" install -q --disable-pip-version-check "${@:2}"
}

# locked_python NAME LOCK_FILE makes $CI_TOOLS/NAME hold exactly those packages. uv is many times faster than pip.
locked_python() {
  [ -x "$CI_TOOLS/uv/bin/uv" ] || python_tools uv uv==0.13.8
  "$CI_TOOLS/uv/bin/uv" venv -q --allow-existing --python python3 "$CI_TOOLS/$1"
  "$CI_TOOLS/uv/bin/uv" pip sync -q --python "$CI_TOOLS/$1" "$2"
}

# start_park PROGRAM [FLAG...] serves on a free port until the script ends, and sets PARK_URL.
start_park() {
  local folder
  folder=$(mktemp -d "$scratch/park.XXXXXX")
  touch "$folder/out"
  (cd "$folder" && exec "$1" serve --addr 127.0.0.1:0 --rate-limit 0 "${@:2}" >out) &
  parks+=($!)
  for _ in $(seq 300); do
    PARK_URL=$(grep -o -m1 'http://127.0.0.1:[0-9]*' "$folder/out" | head -1) && return
    sleep 0.1
  done
  echo "the park did not start" >&2
  return 1
}
