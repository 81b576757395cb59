"""Asks the demo shop's questions of the model that `make demo` would use, and marks its answers."""

import argparse
import os

from harness import Launcher, Site, User
from launch import shop
from launch.supervisor import LaunchError, Supervisor, free_port

from .asking import ask
from .questions import ORM_SETUP, QUESTIONS
from .report import print_outcome, print_totals


def main():
    questions = choose_questions()
    outcomes = []
    # Ctrl-C ends this block quietly, and the totals so far are printed.
    with Launcher() as launch, Supervisor(shop.DATA / "eval-logs") as supervisor:
        binary = shop.build_sideman()
        site_env = shop.start_site(supervisor)
        model_env, about_model = shop.start_model(supervisor)
        env = {**os.environ, **model_env, **site_env, "SIDEMAN_TURNS_PER_MINUTE": "1000"}
        if not env.get("SIDEMAN_MODEL"):
            raise LaunchError(f"Model: {about_model}")
        port = free_port()
        command = [binary, "serve", "--port", port, "--data-dir", launch.folder()]
        supervisor.start("sideman", command, port, env)
        site_url = site_env["SIDEMAN_SITE_URL"].removesuffix("/sideman/")
        user = User(f"http://127.0.0.1:{port}", site_url, "admin")
        oracle = Site(launch.folder(), {"DATABASE_URL": site_env["DATABASE_URL"]})
        launch.callback(oracle.kill)
        oracle.orm(ORM_SETUP)
        print(f"Asking {env['SIDEMAN_MODEL']} {len(questions)} questions.\n", flush=True)
        for question in questions:
            outcomes.append(ask(user, oracle, question))
            print_outcome(outcomes[-1])
    print_totals(outcomes)


def choose_questions():
    def names(question):
        return {question.id, question.kind, "aside" if question.is_kept_aside else "tuning"}

    parser = argparse.ArgumentParser(prog="make eval ARGS=", description=__doc__)
    parser.add_argument(
        "names", nargs="*", help="tuning, aside, a kind (time) or an id (time-1); all by default"
    )
    wanted = set(parser.parse_args().names)
    if unknown := wanted.difference(*map(names, QUESTIONS)):
        parser.error(f"no question goes by {', '.join(sorted(unknown))}")
    return [question for question in QUESTIONS if not wanted or wanted & names(question)]


if __name__ == "__main__":
    main()
