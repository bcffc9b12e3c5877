"""The stages of dvc.yaml, as Prefect flows."""

import gc

from inarow.support.errors import heed_ctrl_c

heed_ctrl_c()  # now, since importing a stage takes seconds

# A stage's libraries make millions of lasting objects, and sweeping them often slows its start.
gc.set_threshold(200_000)
