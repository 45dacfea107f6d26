"""Many submissions, on this machine or on a Dask cluster.

    submissions -> Ledger -> Task -> Bench, here or on a worker -> Mark -> Journal

`job` leads. Only `cluster` and `worker` import Dask, and only when a scheduler is named.
"""
