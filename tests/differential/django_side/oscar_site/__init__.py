"""django-oscar as its documentation sets it up: models and admin that we did not write."""
