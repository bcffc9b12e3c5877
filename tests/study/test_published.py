"""Each study at a tiny size."""


def test_minimax_or_self_play(run_small):
    essay = {"generations": 4, "steps": 40, "batch_size": 256, "learning_rate": 0.01}
    best = {"generations": 2, "games": 200, "steps": 30, "batch_size": 128, "layers": [32]}
    found = run_small(
        "minimax-or-self-play",
        400,
        minimax=essay,
        self_play=essay | {"games": 2000},
        best_self_play=best,
        best_minimax=best | {"generations": 5},
        best_deep_minimax=best | {"generations": 1, "games": 100},
    )
    untrained = found["Untrained, wins against random"]
    for arm in ("against minimax", "by self-play"):
        trained = found[f"Trained {arm}, wins against random"]
        assert trained.as_published.value > untrained.as_published.interval[1]
        assert trained.best.value > untrained.best.interval[1]
    hampered = found["Trained against minimax, half of its moves random"].as_published
    assert hampered.value < found["Trained against minimax, wins against random"].as_published.value


def test_rollout_value_net(run_small):
    local = {"generations": 2, "games": 600, "playouts": 1, "steps": 200, "batch_size": 256}
    found = run_small(
        "rollout-value-net",
        200,
        local=local | {"learning_rate": 0.01},
        shared={"generations": 2, "games": 1000, "batch_size": 256, "layers": [32]},
    )
    against_untrained = found["The network beats its untrained self"]
    assert against_untrained.as_published.interval[0] > 0.5
    assert against_untrained.best.interval[0] > 0.5
    assert found["4-ply beats basic"].as_published.interval[0] > 0.9


def test_outcome_table(run_small):
    found = run_small(
        "outcome-table",
        50,
        positions={"generations": 2, "games": 100, "sims": 100},
        patterns={"generations": 2, "games": 1500, "sims": 50},
    )
    wins, losses = (
        found[f"{x} against plain MCTS, from the empty board"] for x in ("Wins", "Losses")
    )
    assert wins.best.interval[0] > losses.best.interval[1]
    assert wins.as_published.distinct_games == 50
