# docs/studies.md lists what the post leaves open, and our choices. Its rule-based player is not
# given, so `heuristic` is another opponent than the published figures had.
title: Small line networks against a rule-based player
game: five_in_a_row
seeds: [1, 2, 3]

training:
  opening_plies: 4
  random_moves: 0.0
  sampled_moves: 0.0
  stop_chance: 0.0

methods:
  n1: &post # without reinforcement, the games teach nothing
    learner: line_n1
    opponent: heuristic
    generations: 1
    games: 100
    sims: 0
    layers: [5]
    steps: 1000
    learning_rate: 0.05
  n2: {<<: *post, learner: line_n2}
  n3: {<<: *post, learner: line_n3}
  n5: {<<: *post, learner: line_n5}
  n5b: {<<: *post, learner: line_n5b}
  n1_reinforced: &reinforced {<<: *post, reinforcement: 0.01, generations: 4, steps: 500}
  n3_reinforced: {<<: *reinforced, learner: line_n3}

  # Our best form has no labels, and never meets the baseline: it learns by self-play.
  self_taught:
    learner: line_network
    generations: 20
    games: 240
    sims: 200
    opening_plies: 8
    random_moves: 0.02
    window: 0.4
    memory: 100000
    layers: [32, 32]
    steps: 50
    batch_size: 128
    learning_rate: 0.02
    hindsight: 0.8
    value_weight: 3.0
    weight_decay: 0.0

match: {games: 200, opening_plies: 4}
figures:
  - {name: N1 wins, published: 0, as_published: "net:model=n1,sims=0 against heuristic"}
  - {name: N2 wins, published: 0, as_published: "net:model=n2,sims=0 against heuristic"}
  - {name: N3 wins, published: 0.14, as_published: "net:model=n3,sims=0 against heuristic"}
  - name: N5 wins
    published: 0.85
    as_published: net:model=n5,sims=0 against heuristic
    best: net:model=self_taught,sims=0 against heuristic
  - {name: N5b wins, published: 0, as_published: "net:model=n5b,sims=0 against heuristic"}
  - name: N1 with reinforcement wins
    published: 0
    as_published: net:model=n1_reinforced,sims=0 against heuristic
  - name: N3 with reinforcement wins
    published: 0
    as_published: net:model=n3_reinforced,sims=0 against heuristic

  - {name: N5 beats N3, as_published: "net:model=n5,sims=0 against net:model=n3,sims=0"}
  - {name: N5b beats basic, as_published: "net:model=n5b,sims=0 against basic"}

  - name: Minimax over the five best moves wins
    target: 0.95
    best: net:model=self_taught,sims=10000 against heuristic
  - name: The same search with N5 wins
    games: 40
    as_published: net:model=n5,sims=10000 against heuristic
  - name: The same search with an untrained scorer wins
    games: 40
    as_published: net:model=n5/untrained,sims=10000 against heuristic
    best: net:model=self_taught/untrained,sims=10000 against heuristic
