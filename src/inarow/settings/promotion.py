"""The settings of `inarow promote`."""

from inarow.settings.base import Strict


class PromotionSettings(Strict):
    pass
