import time

from django.core.management import BaseCommand


class Command(BaseCommand):
    help = "Print words back."

    def add_arguments(self, parser):
        parser.add_argument("words", nargs="*")
        parser.add_argument("--times", type=int, default=1, help="How often to print them.")
        parser.add_argument("--pause", type=float, default=0)

    def handle(self, words, times, pause, **options):
        time.sleep(pause)
        self.stdout.write("|".join(words) * times)
