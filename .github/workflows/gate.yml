name: Gate

# Unlike pull_request, this event does not run the pull request's version of this file.
# Never check out or run the pull request here: `--check` reads its champion/ as data.
on:
  pull_request_target:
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
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.base_ref }}
          fetch-depth: 0 # to find where the pull request branched off
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Fetch
        run: git fetch --no-recurse-submodules origin "$PROPOSED"
      - name: Judge
        run: ./run inarow promote --check "$PROPOSED" | tee -a "$GITHUB_STEP_SUMMARY"
