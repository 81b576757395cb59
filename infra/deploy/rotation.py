"""Changes the shared secret in three steps. Neighbouring steps accept each other's signatures.

step   signs with   also accepts
1      old          new
2      new          old
3      new
"""

import math
from datetime import UTC, datetime, timedelta

from . import DeployError
from .secret import Secret, new_shared_secret

# Kept in the secret, which alone cannot tell whether its fallback is the next or the last one.
STEP_KEY = "ROTATION_STEP"
FUNCTIONS_REFRESH = timedelta(minutes=5)
# The site honours a grant for its two minutes, and for the 15 that its turn may last.
GRANT_LIFE = timedelta(minutes=17)


def take_step(secret: Secret, step: str) -> None:
    current, fallback = secret.shared()
    done = secret.values.get(STEP_KEY, "3")
    match done, step:
        case _, "now":
            current, fallback, step = new_shared_secret(), "", "3"
        case _ if step == done:
            return
        case "3", "1":
            fallback = new_shared_secret()
        case "1", "2":
            require_age(secret, FUNCTIONS_REFRESH)
            current, fallback = fallback, current
        case "2", "3":
            require_age(secret, FUNCTIONS_REFRESH + GRANT_LIFE)
            fallback = ""
        case _:
            raise DeployError(f"The next step is `make rotate STEP={int(done) % 3 + 1}`.")
    secret.update({"SIDEMAN_SECRET": current, "SIDEMAN_SECRET_FALLBACK": fallback, STEP_KEY: step})


def require_age(secret: Secret, age: timedelta) -> None:
    if secret.changed and (left := secret.changed + age - datetime.now(UTC)) > timedelta():
        minutes = math.ceil(left.total_seconds() / 60)
        raise DeployError(f"The step before has not reached every function. Wait {minutes} min.")
