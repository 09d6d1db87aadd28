"""What the results mean: accuracies and their tests, verdicts on claims, and the documents that show them."""
