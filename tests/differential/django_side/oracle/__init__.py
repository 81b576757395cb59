"""What each call should answer, worked out by Django's ORM. It never asks the companion."""
