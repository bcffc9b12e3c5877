name: Learning

on:
  pull_request:
  push:
    branches: [main, master]

permissions:
  contents: read

defaults:
  run:
    shell: bash # with pipefail

jobs:
  learning:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.14"
      - name: Install
        run: ./run true
      - name: Train
        run: ./run dvc exp run -S preset=quick train@self_play
      - name: Reach the floors
        run: ./run inarow promote models/self_play --new-line --dry-run | tee -a "$GITHUB_STEP_SUMMARY"
