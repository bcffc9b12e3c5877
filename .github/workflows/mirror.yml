name: Mirror

on:
  push:
    branches: [main, master]
    paths: [champion/**]
  workflow_dispatch:

permissions:
  contents: read

concurrency: mirror

jobs:
  mirror:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
        with:
          # Its tip, so that rerunning an old run cannot move the alias back.
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.14"
      - name: Install
        run: ./run true
      - name: Mirror
        env:
          MLFLOW_TRACKING_URI: ${{ secrets.MLFLOW_TRACKING_URI }}
          MLFLOW_TRACKING_USERNAME: ${{ secrets.MLFLOW_TRACKING_USERNAME }}
          MLFLOW_TRACKING_PASSWORD: ${{ secrets.MLFLOW_TRACKING_PASSWORD }}
          MLFLOW_TRACKING_TOKEN: ${{ secrets.MLFLOW_TRACKING_TOKEN }}
        run: if [ -n "$MLFLOW_TRACKING_URI" ]; then ./run inarow promote --mirror; fi
