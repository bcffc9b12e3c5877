"""Every setting of params.yaml, with its meaning, default and limits."""
