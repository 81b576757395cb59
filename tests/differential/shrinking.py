"""Cuts a call that Django and Sideman disagree on down to what causes it."""


def shrink(arguments, still_fails):
    for smaller in reductions(arguments):
        if still_fails(smaller):
            return shrink(smaller, still_fails)
    return arguments


def reductions(arguments):
    for name, value in arguments.items():
        if name not in ("app_label", "model", "metrics", "limit"):
            yield without(arguments, name)
        if name in ("filter", "exclude"):
            yield from (arguments | {name: smaller} for smaller in smaller_conditions(value))
        elif isinstance(value, dict | list) and len(value) > 1:
            parts = value if isinstance(value, dict) else range(len(value))
            yield from (arguments | {name: without(value, part)} for part in parts)


def smaller_conditions(condition):
    if len(condition) > 1:
        yield from (without(condition, key) for key in condition)
    branches = condition.get("$or", [])
    for index, branch in enumerate(branches):
        yield without(condition, "$or") | branch
        if len(branches) > 2:
            yield condition | {"$or": without(branches, index)}
        for smaller in smaller_conditions(branch):
            yield condition | {"$or": [*branches[:index], smaller, *branches[index + 1 :]]}


def without(whole, part):
    if isinstance(whole, dict):
        return {key: value for key, value in whole.items() if key != part}
    return whole[:part] + whole[part + 1 :]


def is_well_formed(arguments):
    """Whether an aggregate's `having` and `order_by` still name its own columns."""
    if "metrics" not in arguments:
        return True
    used = [term.lstrip("-") for term in arguments.get("order_by", [])]
    used += [lookup.partition("__")[0] for lookup in arguments.get("having", {})]
    return set(used) <= {*arguments["metrics"], *arguments.get("group_by", [])}
