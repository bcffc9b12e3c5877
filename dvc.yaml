# Stages depend on their plans, which hold just the settings and the code that they use.
stages:
  plan:
    desc: Check params.yaml, and plan the stages.
    cmd: python -m inarow_pipelines.plan stages
    always_changed: true
    outs: [.plan/stages]

  minimax_games:
    desc: Let minimax play itself.
    cmd: python -m inarow_pipelines.minimax_games
    deps: [.plan/stages/minimax_games.json]
    outs: [data/minimax_games, runs/minimax_games.json]

  own_games:
    desc: Turn the files of games that methods name, if any, into datasets.
    cmd: python -m inarow_pipelines.own_games
    deps: [.plan/stages/own_games.json]
    outs: [data/own_games]

  exam:
    desc: Make and solve the validation and test positions, if the board has a solver.
    cmd: python -m inarow_pipelines.exam
    deps: [.plan/stages/exam.json]
    outs: [data/exam]

  plan_training:
    desc: Plan each method's training, with the hashes of what it learns from.
    cmd: python -m inarow_pipelines.plan training
    always_changed: true
    deps: [data/minimax_games, data/own_games]
    outs: [.plan/training]

  train:
    foreach: ${methods}
    do:
      desc: Train one method, once for each seed.
      cmd: python -m inarow_pipelines.train ${key}
      deps:
        - .plan/training/${key}.json
      outs:
        - models/${key}
        - runs/${key}

  evaluate:
    desc: Measure every model, and compare the methods at equal CPU time.
    cmd: python -m inarow_pipelines.evaluate
    deps: [.plan/stages/evaluate.json, data/exam, runs]
    outs:
      - reports/evaluation.json
      - reports/plots
    metrics:
      - reports/metrics.json: {cache: false}

  report:
    desc: Write the report.
    cmd: python -m inarow_pipelines.report
    deps: [.plan/stages/report.json, reports/evaluation.json]
    outs: [reports/report.html, reports/figures]

  publish:
    desc: Bring MLflow in line with the outputs.
    cmd: python -m inarow_pipelines.publish
    always_changed: true
    deps: [reports/report.html]

params:
  - params.yaml

plots:
  - Mistakes by CPU time:
      template: pipelines/curves.json
      x: cpu_seconds
      y: {reports/plots/strength.csv: mistake_rate}
  - Mistakes by games:
      template: pipelines/curves.json
      x: games
      y: {reports/plots/strength.csv: mistake_rate}
  - Score by CPU time:
      template: pipelines/curves.json
      x: cpu_seconds
      y: {reports/plots/strength.csv: score}
  - Loss:
      template: pipelines/curves.json
      x: generation
      y: {reports/plots/losses.csv: loss}
