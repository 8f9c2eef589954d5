"""What can have flowed where: through descriptors, and through the model."""
