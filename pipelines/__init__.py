"""The stages of dvc.yaml, as Prefect flows."""

import gc

# A stage's libraries make millions of lasting objects, and sweeping them often slows its start.
gc.set_threshold(200_000)
