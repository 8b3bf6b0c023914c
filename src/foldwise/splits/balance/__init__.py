"""Even folds. Single rows are dealt by counting; groups and rows with several labels need a search."""
