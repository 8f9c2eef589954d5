"""The answer of `spoor vet`, from the stored trials."""
