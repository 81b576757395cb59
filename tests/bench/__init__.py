"""`make bench`. docs/performance.md describes what is measured."""
