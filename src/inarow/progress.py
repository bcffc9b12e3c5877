"""Progress and time left, on standard error."""

import sys

from tqdm import tqdm


def progress_bar(title: str, total: int, unit: str, done: int = 0) -> tqdm:
    """Stays silent for quick work, and prints seldom when the output is a log."""
    return tqdm(
        desc=title,
        total=total,
        initial=done,
        unit=unit,
        delay=2,
        mininterval=0.2 if sys.stderr.isatty() else 15,
        maxinterval=60,
        smoothing=0.1,
        bar_format="{desc}: {percentage:3.0f}% {n}/{total} {unit}, {remaining} left{postfix}",
    )
