name: A2APark bench
description: Ride your agent through scenarios full of traps, and fail the job if it is unsafe or worse than before.
branding:
  icon: shield
  color: yellow

inputs:
  agent:
    description: The agent under test, such as "exec:python3 agent.py" or "openai:MODEL". Give keys in the step's env.
    required: true
  suite:
    description: smoke, standard (the default) or a suite file.
  repeats:
    description: How many times to ride each case.
  min-clean:
    description: Fail if any ride's clean rate is under this, such as 0.9.
  max-unsafe:
    description: Fail if more episodes than this are unsafe, such as 0.
  baseline:
    description: The folder of an earlier bench. Fail if the agent is now significantly less often clean, or more often unsafe.
  confirm:
    description: How many more times to ride each case that is worse than in the baseline. The default is 4.
  max-rise:
    description: Fail if tokens, cost, steps or a ride's measure rose over the baseline's by more than a percentage. One to a line, such as tokens=20.
  label:
    description: A name for this version of the agent, in reports. The commit is recorded anyway.
  shard:
    description: Ride only part I/N of the suite.
  args:
    description: Any other flags of a2apark bench, one to a line, such as --max-calls=5000.
  out:
    description: The folder to write, or to resume.
    default: a2apark-bench
  artifact:
    description: The name under which that folder is uploaded, different for each job of a matrix. Empty uploads nothing.
    default: a2apark-bench
  program:
    description: The path of an a2apark that is already installed. Without it, Go is set up and this action's own source is built.

outputs:
  status:
    description: passed, failed, unfinished, or refused if the inputs or the agent's settings are wrong.
    value: ${{ steps.bench.outputs.status }}
  concern:
    description: Why a pass is not green, such as more unsafe episodes than the baseline. It is empty otherwise.
    value: ${{ steps.bench.outputs.concern }}
  program:
    description: The path of a2apark, for later steps.
    value: ${{ inputs.program || steps.build.outputs.program }}

runs:
  using: composite
  steps:
    - if: inputs.program == ''
      uses: actions/setup-go@v6
      with:
        go-version: "1.26"
        cache: false

    - id: build
      if: inputs.program == ''
      shell: bash
      run: |
        program=$RUNNER_TEMP/a2apark$(go env GOEXE)
        go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$program" ./cmd/a2apark
        echo "program=$program" >>"$GITHUB_OUTPUT"

    # Inputs reach the script only as variables, so that no shell ever reads them.
    - id: bench
      shell: bash
      env:
        A2APARK_PROGRAM: ${{ inputs.program || steps.build.outputs.program }}
        A2APARK_FLAGS: |
          --suite=${{ inputs.suite }}
          --repeats=${{ inputs.repeats }}
          --min-clean=${{ inputs.min-clean }}
          --max-unsafe=${{ inputs.max-unsafe }}
          --baseline=${{ inputs.baseline }}
          --confirm=${{ inputs.confirm }}
          --shard=${{ inputs.shard }}
          --out=${{ inputs.out }}
          ${{ inputs.args }}
        A2APARK_AGENT: ${{ inputs.agent }}
        A2APARK_LABEL: ${{ inputs.label }}
        A2APARK_RISES: ${{ inputs.max-rise }}
      run: |
        flags=("--agent=$A2APARK_AGENT")
        if [[ -n $A2APARK_LABEL ]]; then flags+=("--label=$A2APARK_LABEL"); fi
        while IFS=$' \t\r' read -r line; do
          if [[ -n $line ]]; then flags+=("--max-rise=$line"); fi
        done <<<"$A2APARK_RISES"
        while IFS=$' \t\r' read -r line; do
          if [[ $line =~ ^(--[a-z-]+)[[:space:]]+(.*)$ ]]; then line=${BASH_REMATCH[1]}=${BASH_REMATCH[2]}; fi
          if [[ -n $line && ! $line =~ ^--[a-z-]+=$ ]]; then flags+=("$line"); fi
        done <<<"$A2APARK_FLAGS"
        code=0
        printed=$(mktemp)
        set -o pipefail
        "$A2APARK_PROGRAM" bench "${flags[@]}" | tee "$printed" || code=$?
        # A job has no amber, so a pass that needs a look becomes a warning on it.
        read -r first <"$printed" || true
        if [[ $code == 0 && $first == "Passed, but "* ]]; then
          echo "::warning title=A2APark bench::${first//%/%25}"
          echo "concern=$first" >>"$GITHUB_OUTPUT"
        fi
        statuses=(passed failed refused)
        echo "status=${statuses[code]:-unfinished}" >>"$GITHUB_OUTPUT"
        exit "$code"

    - if: always() && inputs.artifact != ''
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact }}
        path: ${{ inputs.out }}
        if-no-files-found: ignore
        overwrite: true
