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
  baseline:
    description: The folder of an earlier bench. Fail on a significant regression from it.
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
  program:
    description: The path of a2apark, for later steps.
    value: ${{ inputs.program || steps.build.outputs.program }}

runs:
  using: composite
  steps:
    - if: inputs.program == ''
      uses: actions/setup-go@v5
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
          --baseline=${{ inputs.baseline }}
          --shard=${{ inputs.shard }}
          --out=${{ inputs.out }}
          ${{ inputs.args }}
        A2APARK_AGENT: ${{ inputs.agent }}
      run: |
        flags=("--agent=$A2APARK_AGENT")
        while IFS=$' \t\r' read -r line; do
          if [[ $line =~ ^(--[a-z-]+)[[:space:]]+(.*)$ ]]; then line=${BASH_REMATCH[1]}=${BASH_REMATCH[2]}; fi
          if [[ -n $line && ! $line =~ ^--[a-z-]+=$ ]]; then flags+=("$line"); fi
        done <<<"$A2APARK_FLAGS"
        code=0
        "$A2APARK_PROGRAM" bench "${flags[@]}" || code=$?
        statuses=(passed failed refused)
        echo "status=${statuses[code]:-unfinished}" >>"$GITHUB_OUTPUT"
        exit "$code"

    - if: always() && inputs.artifact != ''
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ inputs.out }}
        if-no-files-found: ignore
        overwrite: true
