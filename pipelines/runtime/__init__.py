"""What runs the flows: DVC's stages, the local Prefect server, Dask and worker processes."""
