"""The process that runs one command.

`python -m django` would not do: it looks for --settings, abbreviated too, before it knows the
command's own options, so a harmless `--set=x` would choose the settings module.
"""

import sys

import django
from django.core.management import get_commands, load_command_class

if __name__ == "__main__":
    django.setup()
    name = sys.argv[1]
    load_command_class(get_commands()[name], name).run_from_argv(["manage.py", *sys.argv[1:]])
