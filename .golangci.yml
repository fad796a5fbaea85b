version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  settings:
    misspell:
      ignore-rules: [cancelled]
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        one-json-library:
          files: ["$all", "!**/internal/lab/reading/version1.go"] # which is frozen
          deny:
            - { pkg: encoding/json, desc: use github.com/go-json-experiment/json }
            - { pkg: github.com/go-json-experiment/json/v1, desc: use the v2 API with options }
        script-knows-no-domain:
          files: ["**/internal/script/**", "**/internal/sign/**", "**/internal/files/**"]
          deny:
            - { pkg: github.com/a2apark/a2apark/internal/ride, desc: imports point from ride to script }
            - { pkg: github.com/a2apark/a2apark/internal/run, desc: imports point from run to script }
            - { pkg: github.com/a2apark/a2apark/internal/park, desc: imports point from park to script }
            - { pkg: github.com/a2apark/a2apark/internal/lab, desc: imports point from lab to script }
        ride-is-pure:
          files: ["**/internal/ride/*.go", "!$test"]
          deny:
            - { pkg: os, desc: a ride does no I/O }
            - { pkg: net$, desc: a ride does no I/O }
            - { pkg: time, desc: a ride reads no clock }
            - { pkg: math/rand, desc: a ride draws only from script.Random }
            - { pkg: crypto/rand, desc: a ride draws only from script.Random }
            - { pkg: github.com/a2apark/a2apark/internal/run, desc: imports point from run to ride }
        only-the-park-is-a-service:
          files: ["**/internal/ride/**", "**/internal/run/**", "**/internal/agent/**", "**/internal/lab/**", "**/internal/view/**", "**/internal/bench/*/**", "!**/internal/bench/toolhost/**", "!$test"]
          deny:
            - { pkg: github.com/a2apark/a2apark/internal/park, desc: a run can be recorded and checked without the service }
        bench-stores-nothing-in-a-park:
          files: ["**/internal/bench/**", "!$test"]
          deny:
            - { pkg: github.com/a2apark/a2apark/internal/park/store, desc: the bench keeps files }
            - { pkg: github.com/a2apark/a2apark/internal/park/server, desc: the bench serves one run through park.Solo }
        park-declares-what-it-needs:
          files: ["**/internal/park/*.go", "!$test"]
          deny:
            - { pkg: github.com/a2apark/a2apark/internal/park/, desc: the store implements park.Store and the doors call the park }
            - { pkg: github.com/a2apark/a2apark/internal/agent, desc: an agent implements run.Rider }
        doors-stand-alone:
          files: ["**/internal/park/door/**", "!$test"]
          deny:
            - { pkg: github.com/a2apark/a2apark/internal/park/store, desc: a door reaches storage through the park }
            - { pkg: github.com/a2apark/a2apark/internal/park/door/, desc: a door imports no other door }
            - { pkg: github.com/a2apark/a2apark/internal/park/server, desc: imports point from server to door }
        auditor-is-independent:
          files: ["**/internal/lab/audit/**", "**/internal/lab/study/**", "**/internal/lab/journal/**", "!$test"]
          deny:
            - { pkg: github.com/a2apark/a2apark/internal/lab/role, desc: the auditor builds prompts with its own code }
            - { pkg: github.com/a2apark/a2apark/internal/lab/trial, desc: the auditor routes with its own code }
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
