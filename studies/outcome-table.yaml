# docs/studies.md lists what the article leaves open, and our choices.
title: Tree search that replaces rollouts with the outcomes of its earlier games
seeds: [1, 2, 3]

training:
  random_moves: 0.0
  stop_chance: 0.0

methods:
  positions:
    learner: outcome_table
    generations: 6
    games: 500
    sims: 1000
    opening_plies: 0
    sampled_moves: 0.2
    window: 1.0
  patterns:
    learner: pattern_table
    generations: 12
    games: 7500
    sims: 200
    opening_plies: 8
    sampled_moves: 0.1
    window: 0.7

match: {games: 600, opening_plies: 0}
figures:
  - &wins
    name: Wins against plain MCTS, from the empty board
    published: 0.85
    target: 0.85
    as_published: net:model=positions,sims=1000 against mcts:sims=1000
    best: net:model=patterns,sims=1000 against mcts:sims=1000
  - <<: *wins
    name: Losses against plain MCTS, from the empty board
    measure: losses
    published: 0.08
    target: 0.08
  - &paired
    name: Wins against plain MCTS, over paired openings
    games: 300
    opening_plies: 4
    as_published: net:model=positions,sims=1000 against mcts:sims=1000
    best: net:model=patterns,sims=1000 against mcts:sims=1000
  - <<: *paired
    name: Losses against plain MCTS, over paired openings
    measure: losses
  - name: Wins with an empty table, from the empty board
    games: 200
    as_published: net:model=positions/untrained,sims=1000 against mcts:sims=1000
    best: net:model=patterns/untrained,sims=1000 against mcts:sims=1000
