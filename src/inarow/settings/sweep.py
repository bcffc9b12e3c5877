"""The settings of `inarow sweep`."""

from inarow.settings.base import Strict


class SweepSettings(Strict):
    pass
