"""What `make demo` and `make watch` run."""
