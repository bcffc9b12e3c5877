name: CI

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "43 2 * * 1" # weekly
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash # with pipefail

jobs:
  quick:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-15] # the last two are arm64
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.14"
      - uses: actions/setup-go@v6 # builds actionlint
        with:
          go-version: stable
          cache: false
      - run: .ci/run

  # One name to require, whatever the matrix holds. A skipped check would count as passed.
  check:
    needs: quick
    if: always()
    runs-on: ubuntu-latest
    timeout-minutes: 5
    env:
      RESULT: ${{ needs.quick.result }}
    steps:
      - run: test "$RESULT" = success

  slow:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 300
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.14"
      - run: ./run playwright install chromium
      - run: ./run --all-extras pytest -m slow
