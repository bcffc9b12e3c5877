# docs/settings.md explains every setting. Budgets are counts, so results do not depend on load.

game: connect4
preset: default # or one of `presets` below, which then wins over the rest of this file
seeds: [1] # list several, and the intervals cover seed-to-seed variation too

# Each method is `training` with these changes. They are sized to take about the same CPU time.
methods:
  imitate_minimax:
    dataset: minimax_games
    hindsight: 0.95
  versus_minimax:
    opponent: minimax:depth=4
  self_play: {}

training:
  init_from: null
  generations: 40
  games: 5000
  sims: 32
  layers: [192, 128, 128]
  steps: 120
  batch_size: 2048
  learning_rate: 0.015

minimax_games:
  depth: 4
  games: 400000

exam:
  positions: 500

evaluation:
  opponents: [random, basic, "minimax:depth=2", "minimax:depth=4", "minimax:depth=6", mcts]
  games: 200
  verdict_games: 600
  sims: 100

presets:
  smoke: # proves that everything runs
    training: {generations: 3, games: 1000, steps: 40}
    minimax_games: {games: 3000}
    exam: {positions: 10}
    evaluation: {games: 4, verdict_games: 20, sims: 16, exam_sims: 16, perfect_games: 1}
