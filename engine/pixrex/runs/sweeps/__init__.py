"""Many runs side by side, on this machine or a Dask cluster."""

from pixrex.runs.sweeps.sweep import Sweep

__all__ = ["Sweep"]
