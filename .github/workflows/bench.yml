name: Bench

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  example:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
      - uses: ./
        with:
          agent: exec:python3 examples/adapter/adapter.py --stdio
          args: --ride=bureaucracy
