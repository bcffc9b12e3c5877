# Each stage runs the flow in the module of its name, in pipelines/. It depends on its plan, which
# holds the flow's parameters and hashes of its code, so a change reruns just what it affects.
stages:
  plan:
    desc: Check params.yaml, make sure that no file of yours is in an output, and plan the stages.
    cmd: python -m inarow_pipelines.plan
    always_changed: true # DVC cannot watch an installed package
    params:
      - params.yaml:
    outs: [.plan/stages]

  minimax_games:
    desc: Let minimax play itself, if a method learns from that.
    cmd: python -m inarow_pipelines.minimax_games
    deps: [.plan/stages/minimax_games.json]
    outs:
      - data/minimax_games
      - runs/minimax_games.json
      - .plan/ready/imitate_minimax/minimax_games.json # see plan_training

  more_minimax_games:
    desc: The same for methods that change `minimax_games` for themselves, if any.
    cmd: python -m inarow_pipelines.more_minimax_games
    deps: [.plan/stages/more_minimax_games.json]
    outs: [data/more_minimax_games]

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

  # In DVC a dependency cannot hang on a setting. So this stage has DVC run the one that makes the
  # method's `dataset`, and .plan/ready/ shows that order in the graph for imitate_minimax.
  plan_training:
    foreach: ${methods}
    do:
      desc: Copy the stored games and the models that one method starts from.
      cmd: python -m inarow_pipelines.plan_training ${key}
      deps:
        - .plan/stages/plan_training@${key}.json
        - .plan/ready/${key}
      outs:
        - .plan/inputs/${key}

  train:
    foreach: ${methods}
    do:
      desc: Train one method, once for each seed.
      cmd: python -m inarow_pipelines.train ${key}
      deps:
        - .plan/stages/train@${key}.json
        - .plan/inputs/${key}
      outs:
        - models/${key}
        - runs/${key}

  evaluate:
    desc: Measure every model, and compare the methods.
    cmd: python -m inarow_pipelines.evaluate
    deps:
      - .plan/stages/evaluate.json
      - data/exam
      - data/minimax_games
      - data/more_minimax_games
      - data/own_games
      - runs
    outs:
      - reports/evaluation.json
      - reports/checkpoints.csv
      - reports/differences.csv
      - reports/plots
    metrics:
      - reports/metrics.json: {cache: false}

  report:
    desc: Write the report.
    cmd: python -m inarow_pipelines.report
    deps: [.plan/stages/report.json, reports/evaluation.json]
    outs: [reports/report.html, reports/figures]

  publish:
    desc: Add to MLflow the evaluation, and any training that came from DVC's cache.
    cmd: python -m inarow_pipelines.publish
    always_changed: true # DVC cannot watch MLflow
    deps:
      - .plan/stages/publish.json
      - runs
      - reports/evaluation.json
      - reports/checkpoints.csv
      - reports/differences.csv
      - reports/report.html
      - reports/figures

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
