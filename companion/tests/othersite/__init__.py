"""A site unlike testsite: its own user model, language prefixes, and no time zones."""
