"""Harbor's trajectories."""
