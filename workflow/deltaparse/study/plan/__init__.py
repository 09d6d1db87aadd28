"""What to run: the look-ups that all studies share, a module for each study, and what it would cost."""
