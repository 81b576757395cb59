"""What an agent adds to Django's own start and memory, up to the first admin page."""

import json
import subprocess
import sys

from harness.processes import environment

from .contenders import PEER_PYTHON, SITES, variant_env
from .figures import mebibytes, print_table, summary


def measure(scene, options):
    pythons = {"sideman": sys.executable, **({"peer": PEER_PYTHON} if options.peer else {})}
    rows = []
    for agent, python in pythons.items():
        first_page(scene, python, agent)  # writes the bytecode
        # A few milliseconds among hundreds need more rounds, and are taken pair by pair.
        rounds = options.rounds * (3 if agent == "sideman" else 1)
        pairs = [
            (first_page(scene, python, "none"), first_page(scene, python, agent))
            for _ in range(rounds)
        ]
        row = [agent.title()]
        for unit in ("ms", "MiB"):
            row.append(summary([bare[unit] for bare, _ in pairs]))
            row.append(summary([fitted[unit] - bare[unit] for bare, fitted in pairs]))
        rows.append(row)
    head = ["", "Django alone, ms", "Added, ms", "Django alone, MiB", "Added, MiB"]
    print_table("Django's start", head, rows)


def first_page(scene, python, agent):
    command = [python, "-m", "variant.first_page", scene.headers["Cookie"]]
    env = environment(variant_env(scene, agent))
    report = json.loads(subprocess.check_output(command, env=env, cwd=SITES))
    assert "Site administration" in report["page"], report["page"]
    assert ("<ag-ui-chat" in report["page"]) == (agent != "none"), report["page"]
    return {"ms": 1000 * report["seconds"], "MiB": mebibytes(report["status"])}
