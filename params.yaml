# docs/settings.md explains every setting. Budgets are counts, so results do not depend on load.

game: connect4 # or tictactoe, five_in_a_row, 9x7k4, 9x9k5_free: see docs/boards.md
preset: default # or one of `presets` below, for all values that you leave as they are
seeds: [1] # list several, and the intervals cover seed-to-seed variation too
cpu_seconds: null # a number resizes each method to cost that much, games included

# Each method is `training` with these changes. They are sized to take about the same CPU time.
methods:
  imitate_minimax:
    dataset: minimax_games
    hindsight: 1.0 # outcomes teach more than minimax's own scores
  versus_minimax:
    opponent: minimax:depth=4
  self_play: {}

training:
  init_from: null
  generations: 64
  games: 5000
  sims: 32
  layers: [256, 64, 64]
  steps: 160
  batch_size: 2048
  learning_rate: 0.015

minimax_games:
  depth: 4
  games: 720000
  sampled_moves: 0.0
  stop_chance: 0.0

exam:
  positions: 500

evaluation:
  opponents: [random, basic, "minimax:depth=2", "minimax:depth=4", "minimax:depth=6", mcts]
  games: 200
  verdict_games: 600
  sims: 100

# `inarow sweep` searches these. A method skips the ones that it does not use.
sweep:
  method: self_play
  cpu_seconds: 20
  space:
    learning_rate: {low: 0.002, high: 0.05, log: true}
    layers: [[96, 64], [192, 64, 64], [256, 64, 64], [256, 128, 128]]
    steps: {low: 40, high: 640, log: true}
    window: {low: 0.1, high: 1.0}
    sims: {low: 8, high: 128, log: true}
    sampled_moves: {low: 0.0, high: 0.6}
    opponent: ["minimax:depth=2", "minimax:depth=4", "minimax:depth=6"]
    minimax_games.depth: {low: 2, high: 6}

# What `inarow promote` asks of a model.
promotion:
  least_scores: {random: 0.8, "minimax:depth=2": 0.35}
  most_mistakes: 0.2
  most_seconds: 1.0
  elo: 30

presets:
  smoke: # proves that everything runs
    training: {generations: 3, games: 1000, steps: 40}
    minimax_games: {games: 3000}
    exam: {positions: 10}
    evaluation: {games: 4, verdict_games: 20, sims: 16, exam_sims: 16, perfect_games: 1}
  quick: # enough to clear the floors of promotion, in seconds
    training: {generations: 12, games: 1000, steps: 80, batch_size: 1024}
    minimax_games: {games: 12000}
  poor: # bad on purpose, for `inarow sweep` to mend
    training: {generations: 10, learning_rate: 0.0003, layers: [32], steps: 40, sims: 96, games: 2500}
    sweep: {cpu_seconds: 10}
  long: # about twelve times the default's training
    seeds: [1, 2, 3]
    training: {generations: 256}
    minimax_games: {games: 2880000}
  # These change self_play alone. Run them with `dvc exp run -S preset=NAME train@self_play`.
  ten_minutes:
    methods:
      self_play: {generations: 66, games: 12000, steps: 170, batch_size: 4096}
  champion:
    methods:
      self_play:
        generations: 130
        games: 20000
        opening_plies: 20
        layers: [256, 192, 192]
        steps: 350
        batch_size: 4096
  champion_continued: # after the model of `champion` has been promoted
    seeds: [2]
    methods:
      self_play:
        init_from: champion
        generations: 70
        games: 20000
        sims: 64
        opening_plies: 20
        window: 0.5
        steps: 350
        batch_size: 4096
        learning_rate: 0.006
