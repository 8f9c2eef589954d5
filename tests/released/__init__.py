"""Holds every commit to the promises of the releases: programs keep working, and stores open."""
