# A reconstruction: the essay's code cannot learn as written. docs/studies.md lists our choices.
title: Is minimax or self-play the better teacher? (a reconstruction)
seeds: [1, 2, 3]

methods:
  minimax: &essay
    opponent: minimax:depth=2
    architecture: inarow.study.networks:policy
    layers: [64, 32]
    target: winner
    generations: 1000
    games: 1000
    sims: 0
    random_moves: 0.5
    opening_plies: 0
    sampled_moves: 0.0
    stop_chance: 0.0
    # About one pass over the newest generation's moves.
    window: 1.0
    memory: 10000
    steps: 10
    batch_size: 1024
    optimizer: adam
    schedule: constant
    learning_rate: 0.001
    weight_decay: 0.0
  self_play:
    <<: *essay
    opponent: null
    architecture: inarow.study.networks:two_policies

  # Our best form is the default recipe, made small: our network, and a search for its targets.
  best_self_play: &best
    generations: 20
    games: 2000
    sims: 16
    layers: [96, 64]
    steps: 50
    batch_size: 1024
  best_minimax:
    <<: *best
    opponent: minimax:depth=2
  best_deep_minimax:
    <<: *best
    opponent: minimax:depth=6

match: {games: 1000, opening_plies: 0, moving_first: true}
figures:
  - name: Trained against minimax, wins against random
    published: 0.956
    as_published: net:model=minimax,sims=0 against random
    best: net:model=best_minimax,sims=0 against random
  - name: Trained by self-play, wins against random
    published: 0.754
    as_published: net:model=self_play,sims=0 against random
    best: net:model=best_self_play,sims=0 against random
  - name: Untrained, wins against random
    published: 0.567
    as_published: net:model=minimax/untrained,sims=0 against random
    best: net:model=best_minimax/untrained,sims=0 against random
  - name: The fixed player, wins against random
    as_published: fixed against random

  - name: Trained against minimax, half of its moves random
    random_moves: 0.5
    published: 0.956
    as_published: net:model=minimax,sims=0 against random
    best: net:model=best_minimax,sims=0 against random
  - name: Trained by self-play, half of its moves random
    random_moves: 0.5
    published: 0.754
    as_published: net:model=self_play,sims=0 against random
    best: net:model=best_self_play,sims=0 against random
  - name: Untrained, half of its moves random
    random_moves: 0.5
    published: 0.567
    as_published: net:model=minimax/untrained,sims=0 against random
    best: net:model=best_minimax/untrained,sims=0 against random
  - name: The fixed player, half of its moves random
    random_moves: 0.5
    as_published: fixed against random

curves:
  - name: Wins against minimax in training
    metrics: [wins/against_opponent]
    published: [0.0207, 0.0474]
    as_published: minimax
    best: best_minimax
  - name: Wins of each side in self-play
    metrics: [wins/first, wins/second]
    as_published: self_play
    best: best_self_play

races:
  - name: The essay's network, score against basic
    methods: [self_play, minimax]
    opponent: basic
    moving_first: false
    opening_plies: 4
  - name: Our best form, score against 4-ply minimax
    methods: [best_self_play, best_minimax, best_deep_minimax]
    opponent: minimax:depth=4
    moving_first: false
    opening_plies: 4
