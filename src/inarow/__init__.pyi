# For editors and type checkers. In __init__.py these imports would make all of inarow a part of
# every module's code hash, and so of every kernel's and every stage's.
from inarow.api import analyze as analyze
from inarow.api import analyze_file as analyze_file
from inarow.api import exam as exam
from inarow.api import match as match
from inarow.api.players import Model as Model
from inarow.api.training import load_positions as load_positions
from inarow.api.training import train as train
from inarow.game.board import Board as Board
from inarow.support.errors import InputError as InputError

QUIET: dict[str, str]
__version__: str
