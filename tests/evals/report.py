"""Prints each outcome as it comes, and then the totals as a Markdown table."""

import json
from statistics import mean

LONGEST_RESULT = 300


def print_outcome(outcome):
    question = outcome.question
    mark = "right" if outcome.is_right else "WRONG"
    print(f"{mark} {question.id} ({outcome.seconds:.0f} s): {' / '.join(question.turns)}")
    for call in outcome.calls:
        print(f"    {call['name']} {json.dumps(call['args'])}")
        print(f"      -> {call['result'][:LONGEST_RESULT]} {call['hint'] or ''}".rstrip())
    print(f"    {outcome.text}")
    if not outcome.is_right:
        print(f"    Expected: {str(outcome.expected)[:LONGEST_RESULT]}")
    print(flush=True)


def print_totals(outcomes):
    for title, is_kept_aside in (("Used in tuning", False), ("Kept aside", True)):
        part = [each for each in outcomes if each.question.is_kept_aside == is_kept_aside]
        if not part:
            continue
        groups = {}
        for outcome in part:
            groups.setdefault(outcome.question.kind, []).append(outcome)
        groups["**One step**"] = [each for each in part if each.question.is_one_step]
        groups["**All**"] = part
        print(f"| {title} | Right | Tool calls | Tokens in | Tokens out | Seconds |")
        print("|---|--:|--:|--:|--:|--:|")
        for name, group in groups.items():
            if group:
                print(row(name, group))
        print()


def row(name, group):
    right = sum(each.is_right for each in group)
    cells = [
        name,
        f"{right} of {len(group)} ({right / len(group):.0%})",
        f"{mean(len(each.calls) for each in group):.1f}",
        f"{mean(each.tokens['input'] for each in group):,.0f}",
        f"{mean(each.tokens['output'] for each in group):,.0f}",
        f"{mean(each.seconds for each in group):.0f}",
    ]
    return f"| {' | '.join(cells)} |"
