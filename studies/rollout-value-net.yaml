# docs/studies.md lists what the slides leave open, and our choices.
title: A value network trained on playouts, as minimax's evaluation
seeds: [1, 2, 3]

training:
  teacher: minimax:depth=4
  sampled_moves: 0.0
  stop_chance: 0.0
  window: 1.0

methods:
  local: # fitted to 25,000 boards, each labelled by its own playouts
    architecture: inarow.study.networks:local_value
    layers: [1, 1, 1]
    playouts: 8
    hindsight: 0.0
    random_moves: 0.05
    generations: 10
    games: 160
    steps: 250
    batch_size: 10
    optimizer: adam
    schedule: constant
    learning_rate: 0.003
    weight_decay: 0.0
  shared: # our network; each game is one playout, which labels all of its positions
    layers: [128, 64]
    hindsight: 1.0
    generations: 12
    games: 10000
    steps: 170
    batch_size: 1024

match: {games: 1000, opening_plies: 4}
figures:
  - {name: 2-ply beats basic, published: 0.825, as_published: "minimax:depth=2 against basic"}
  - {name: 4-ply beats basic, published: 0.96, as_published: "minimax:depth=4 against basic"}
  - name: 4-ply beats 2-ply
    published: 0.73
    as_published: minimax:depth=4 against minimax:depth=2
  - name: 6-ply beats 4-ply
    published: 0.625
    as_published: minimax:depth=6 against minimax:depth=4

  # Our network's features look two plies ahead, so a depth of 2 makes four in all.
  - name: The network beats its untrained self
    published: 0.58
    as_published: lookahead:model=local,depth=1 against lookahead:model=local/untrained,depth=1
    best: lookahead:model=shared,depth=2 against lookahead:model=shared/untrained,depth=2
    games: 400
  - name: The network beats basic
    published: 0.125
    target: 0.9
    as_published: lookahead:model=local,depth=1 against basic
    best: lookahead:model=shared,depth=2 against basic
    games: 400
  - name: The network beats 2-ply
    published: 0.075
    target: 0.75
    as_published: lookahead:model=local,depth=1 against minimax:depth=2
    best: lookahead:model=shared,depth=2 against minimax:depth=2
    games: 400
  - name: The network beats 4-ply
    published: 0.03
    target: 0.5
    as_published: lookahead:model=local,depth=1 against minimax:depth=4
    best: lookahead:model=shared,depth=2 against minimax:depth=4
    games: 400

  - name: The untrained network beats basic
    published: 0.09
    as_published: lookahead:model=local/untrained,depth=1 against basic
  - name: The untrained network beats 2-ply
    published: 0.04
    as_published: lookahead:model=local/untrained,depth=1 against minimax:depth=2
  - name: The untrained network beats 4-ply
    published: 0.02
    as_published: lookahead:model=local/untrained,depth=1 against minimax:depth=4

curves:
  - name: The error of the value
    metrics: [train/value_loss, validation/value_loss]
    as_published: local
    best: shared
