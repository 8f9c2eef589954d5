"""What every layer shares: errors, the home, the manifest, settings and patterns."""
