"""Where a run's secrets and data went: what the facts and the detectors of leaks share."""
