"""The function's round trips to each service, and its turns when each takes 5 ms longer."""

from statistics import median_high

from harness import Site
from harness.databases import postgresql

from .contenders import Function
from .figures import print_table, summary
from .relay import Relay
from .scene import Scene

SERVICES = {
    "Django": "SIDEMAN_SITE_URL",
    "PostgreSQL": "DATABASE_URL",
    "DynamoDB": "AWS_ENDPOINT_URL_DYNAMODB",
    "Model": "OPENAI_BASE_URL",
}
ADDED_SECONDS = 0.005
ORDERS = 10_000


def measure(scene, options):
    launch = scene.launch
    url = launch.enter_context(postgresql()).create_database("shop")
    Site(launch.folder(), {"DATABASE_URL": url}).seed(ORDERS)
    scene = Scene(launch, url)
    function = Function(scene)
    relays = [Relay(function.env[variable]) for variable in SERVICES.values()]
    for variable, relay in zip(SERVICES.values(), relays, strict=True):
        function.env[variable] = relay.url
        launch.callback(relay.close)
    function.cold_turn()
    rows = [["Cold", *observe(lambda: function.cold_turn()[0], relays, options.rounds)]]
    with function.running():
        function.turn(scene.count)
        warm = observe(lambda: function.turn(scene.count), relays, 5 * options.rounds)
        rows.append(["Warm", *warm])
    print_table("Round trips", ["Turn", *SERVICES, "ms", "ms, with 5 ms added to each"], rows)


def observe(turn, relays, rounds):
    """The usual count for each service, then the turn's time without and with the delay."""
    times = {0: [], ADDED_SECONDS: []}
    counts = []
    for delay, samples in times.items():
        for _ in range(rounds):
            for relay in relays:
                relay.delay, relay.round_trips = delay, 0
            samples.append(turn())
            # Counted under the delay, where requests that are sent together are seen together.
            if delay:
                counts.append([relay.round_trips for relay in relays])
    return [*map(median_high, zip(*counts, strict=True)), *map(summary, times.values())]
