"""A site with every feature that makes a query hard to get right."""
