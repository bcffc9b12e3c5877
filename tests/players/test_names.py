import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inarow.players.registry import KINDS, MOST_SIMS, parse_player
from inarow.support.code import source_files
from inarow.support.errors import InputError

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
PIECES = [*KINDS, "depth=", "sims=", "model=", "book=", "true", *":,= _-.0149²٣"]


@pytest.mark.parametrize(
    ("text", "kind", "options"),
    [
        ("random", "random", {}),
        (" Minimax : Depth = 6 ", "minimax", {"depth": 6}),
        ("mcts:sims=10_000", "mcts", {"sims": 10_000}),
        ("perfect:book=False", "perfect", {"exact": True, "book": False}),
        ("net", "net", {"model": "champion", "sims": 600}),
        ("net:sims=0,model=models:/a@best", "net", {"model": "models:/a@best", "sims": 0}),
        ("mcts:ms=50", "mcts", {"sims": 1000, "ms": 50}),
        ("engine:command=./a 'b,c=1',nodes=5", "engine", {"command": "./a 'b,c=1'", "nodes": 5}),
        ("net:model=Old, Good/m,sims=5", "net", {"model": "Old, Good/m", "sims": 5}),
    ],
)
def test_reads_names(text, kind, options):
    assert parse_player(text) == (kind, KINDS[kind].defaults | options)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "unknown player"),
        ("minmax", "choose from .*minimax"),
        ("random:depth=2", "'depth' is not an option"),
        ("minimax:4", "minimax takes depth"),
        ("minimax:depth=0", "from 1 to 42"),
        ("minimax:depth=43", "from 1 to 42"),
        ("minimax:depth=2.5", "whole number"),
        ("minimax:depth=2,depth=3", "given twice"),
        ("mcts:sims=0", "from 1"),
        ("net:sims=-1", "from 0"),
        ("engine:nodes=5", "name a program"),
        ("engine:command=a,node=5", "'node' is not an option"),
        ("net:model=", "a model folder"),
        ("perfect:book=maybe", "true or false"),
    ],
)
def test_errors_say_what_is_allowed(text, message):
    with pytest.raises(InputError, match=message):
        parse_player(text)


@seeded
@given(st.from_regex(r"[\w/.:@,-]{1,12}", fullmatch=True), st.integers(0, MOST_SIMS))
def test_options_survive_formatting_in_either_order(model, sims):
    expected = "net", {"model": model, "sims": sims, "ms": 0}
    assert parse_player(f"net:model={model},sims={sims}") == expected
    assert parse_player(f"net:sims={sims:_},model={model}") == expected


@seeded
@given(
    st.sampled_from(["", *(f"{kind}:" for kind in KINDS)]),
    st.text() | st.lists(st.sampled_from(PIECES), max_size=6).map("".join),
)
def test_any_text_is_a_player_or_an_input_error(start, rest):
    try:
        kind, options = parse_player(start + rest)
    except InputError as error:
        assert repr(start + rest) in str(error)
    else:
        defaults = {"function": ""} if kind == "python" else KINDS[kind].defaults
        assert {k: type(v) for k, v in options.items()} == {k: type(v) for k, v in defaults.items()}


def test_making_players_depends_on_their_code_but_checking_names_does_not():
    modules = {f"inarow.players.{kind.constructor.split('.')[0]}" for kind in KINDS.values()}
    assert modules <= set(source_files("inarow.players.factory"))
    assert not modules & set(source_files("inarow.settings.schema"))
