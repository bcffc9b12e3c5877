name: Challenge

on:
  workflow_dispatch:
    inputs:
      preset:
        description: The preset in params.yaml to train with
        default: champion
  schedule:
    - cron: "17 3 1 * *" # monthly

permissions:
  contents: read

concurrency: challenge

defaults:
  run:
    shell: bash # with pipefail

jobs:
  train:
    runs-on: ubuntu-latest
    timeout-minutes: 300
    outputs:
      promoted: ${{ steps.gate.outputs.promoted }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.14"
      - name: Install
        run: ./run true
      - name: Retrain
        id: gate
        env:
          PRESET: ${{ inputs.preset || 'champion' }}
        run: |
          if ./run inarow retrain --preset "$PRESET" | tee -a "$GITHUB_STEP_SUMMARY"; then
            echo promoted=true >> "$GITHUB_OUTPUT"
          else
            [ $? = 3 ] # a rejection is no failure
          fi
      - if: steps.gate.outputs.promoted
        uses: actions/upload-artifact@v7
        with:
          name: champion
          path: champion

  # The only job that may write, so it runs none of the project's code or dependencies.
  propose:
    needs: train
    if: needs.train.outputs.promoted
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: champion
          path: champion
      - name: Propose
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          branch="challenger-$GITHUB_RUN_NUMBER"
          git switch -c "$branch"
          git add champion
          git -c user.name="github-actions[bot]" \
            -c user.email="41898282+github-actions[bot]@users.noreply.github.com" \
            commit -m "Promote challenger $GITHUB_RUN_NUMBER"
          git push origin "$branch"
          gh pr create --base "$GITHUB_REF_NAME" --head "$branch" \
            --title "Promote challenger $GITHUB_RUN_NUMBER" \
            --body "It beat the champion: see evidence.json. Close and reopen this to start the checks."
