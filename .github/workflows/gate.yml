name: Gate

# The base branch judges: never check out the pull request here. `--check` reads its champion/ as
# data. GitHub does run the pull request's version of this file, so have code owners review .github/.
on:
  pull_request:
    types: [opened, reopened, synchronize, edited]

permissions:
  contents: read

defaults:
  run:
    shell: bash # with pipefail

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      PROPOSED: ${{ github.event.pull_request.head.sha }}
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.base_ref }}
          fetch-depth: 0 # to find where the pull request branched off
      - uses: actions/setup-python@v7
        with:
          python-version: "3.14"
      - name: Install
        run: ./run true
      - name: Fetch
        run: git fetch --no-recurse-submodules origin "$PROPOSED"
      - name: Judge
        run: ./run inarow promote --check "$PROPOSED" | tee -a "$GITHUB_STEP_SUMMARY"
