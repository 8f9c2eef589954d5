"""What the text of a call or a command says that it changes in files."""
