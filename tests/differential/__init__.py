"""Runs the same calls through Django's ORM and through Sideman, on real databases."""
