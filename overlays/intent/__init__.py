"""Who wanted an act: the user, the model, code that no call shows, or foreign content."""
