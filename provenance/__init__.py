"""Build: canonical events become a typed Run. Nothing here sees a driver."""
