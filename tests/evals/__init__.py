"""`make eval`. docs/accuracy.md describes the questions and their marking."""
