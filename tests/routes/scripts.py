"""Calls and checks that several of these files use."""

from harness import Call, new_id

FILL_FIELD = {
    "name": "fill_field",
    "description": "Fill in a field.",
    "parameters": {
        "type": "object",
        "properties": {"field_name": {"type": "string"}, "value": {"type": "string"}},
        "x-destructive": True,
        "x-summary": "Fill a field",
    },
}


def count_orders(**arguments):
    return Call("count_model", app_label="shop", model="Order", **arguments)


def fill_notes(value="Call first"):
    return Call("fill_field", field_name="notes", value=value)


def tool_message(call_id, content, **more):
    return {"id": new_id(), "role": "tool", "toolCallId": call_id, "content": content, **more}


def pending(events):
    return events.one("RUN_FINISHED").get("outcome", {}).get("pendingToolCallIds", [])


def interrupt(events):
    [only] = events.one("RUN_FINISHED")["outcome"]["interrupts"]
    return only


def decision(interrupt_id, approved=True):
    return [{"interruptId": interrupt_id, "status": "resolved", "payload": {"approved": approved}}]


def answer(events):
    return "".join(piece["delta"] for piece in events.all("TEXT_MESSAGE_CONTENT"))


def assert_refused(events, status):
    """A refusal on the stream route. Returns its message."""
    assert (events.status, events.names) == (status, ["error", "done"]), events
    return events.one("error")["message"]


def assert_calls_are_paired(request):
    """Providers refuse a conversation in which a call is not directly followed by its result."""
    awaited = []
    for message in request.messages:
        if message["role"] == "tool":
            assert awaited and message["tool_call_id"] == awaited.pop(0), request.messages
        else:
            assert not awaited, request.messages
            awaited = [call["id"] for call in message.get("tool_calls") or []]
    assert not awaited, request.messages


def new_paid_order(site, rep=""):
    return site.orm(f"""
        Order.objects.create(
            customer=Customer.objects.first(),
            rep=User.objects.filter(username="{rep}").first(),
            status="paid",
            total="12.50",
        ).pk
    """)


def status_of(site, order):
    return site.orm(f"Order.objects.get(pk={order}).status")
