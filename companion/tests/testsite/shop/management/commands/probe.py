import json
import os
import subprocess
import sys
import time

from django.core.management import BaseCommand


class Command(BaseCommand):
    help = "Prints its arguments, or misbehaves."
    requires_system_checks = []

    def add_arguments(self, parser):
        parser.add_argument("words", nargs="*", help="Any words.")
        parser.add_argument("--set", help="Abbreviates --settings.")
        parser.add_argument("--many", nargs="+")
        parser.add_argument("--dry-run", action="store_true")
        parser.add_argument("--act", choices=["hang", "flood", "prompt"])
        parser.add_argument("--noinput", action="store_false", dest="interactive")

    def handle(self, *args, act, **options):
        if act == "hang":
            child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
            print("pids", os.getpid(), child.pid)
            time.sleep(60)
        elif act == "flood":
            print("é" * 500_000)
        elif act == "prompt":
            input("Are you sure? ")
        print(json.dumps([options[name] for name in ("words", "set", "dry_run", "interactive")]))
