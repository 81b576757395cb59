"""Where each vendor is reached, and what it alone wants back."""

import json

import pytest
from harness import Raw
from harness.model import frame
from routes.scripts import count_orders

from .apis import anthropic, bedrock, chat, responses
from .apis.common import SIGNATURE, Thought
from .vendors import PROVIDERS

ARN = "arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.amazon.nova-pro-v1:0"
NO_OPENAI = {"OPENAI_BASE_URL": None, "OPENAI_API_KEY": None}
CACHED = {"type": "ephemeral"}


def second_request(admin, vendors, provider, *steps, **options):
    vendors.say(provider.api, *steps, **options)
    vendors.say(provider.api, "300.")
    assert admin.stream("How many?", model=provider.model).one("text") == {"content": "300."}
    return vendors.requests[1].body


@pytest.mark.parametrize(
    ("name", "api", "path", "sent_name", "credentials"),
    [
        ("openai/gpt-4o-mini", responses, "/openai/responses", "gpt-4o-mini", "openai"),
        ("openrouter/openai/o3", chat, "/openrouter/chat/completions", "openai/o3", "openrouter"),
        ("gemini/gemini-3-pro", chat, "/gemini/chat/completions", "gemini-3-pro", "gemini"),
        ("anthropic/claude", anthropic, "/anthropic/v1/messages", "claude", "anthropic"),
        ("ollama/qwen3:8b", chat, "/ollama/v1/chat/completions", "qwen3:8b", None),
    ],
)
def test_a_prefix_chooses_the_address_and_the_key(
    admin, vendors, name, api, path, sent_name, credentials
):
    vendors.say(api, "Hello.")
    assert admin.stream("Hi", model=name).one("text") == {"content": "Hello."}
    [request] = vendors.requests
    assert (request.path, request.body["model"]) == (path, sent_name)
    key = f"dummy-key-for-{credentials}"
    expected = {"x-api-key": key} if api is anthropic else {"authorization": f"Bearer {key}"}
    sent = {name: value for name, value in request.headers.items() if "dummy" in value}
    assert sent == (expected if credentials else {})


@pytest.mark.parametrize(
    ("env", "path"),
    [
        (NO_OPENAI, "/openrouter/chat/completions"),
        ({"OPENAI_API": None}, "/openai/chat/completions"),
    ],
    ids=["openrouters-key-alone", "a-gateway-as-the-base-url"],
)
def test_a_gateway_gets_the_whole_name(launch, site, vendors, env, path):
    vendors.say(chat, count_orders())
    vendors.say(chat, "300.")
    assert launch.sideman(site, vendors, env).key("rep").ask("How many?").json()["tool_calls"] == 1
    assert {(each.path, each.body["model"]) for each in vendors.requests} == {
        (path, "openai/gpt-4o-mini")
    }


def test_bedrock_takes_an_arn_and_signs_its_path(admin, vendors):
    vendors.say(bedrock, "Hello.")
    assert admin.stream("Hi", model=f"bedrock/{ARN}").one("text") == {"content": "Hello."}
    [request] = vendors.requests
    assert request.path.count("/") == 4
    request.raw += b" "
    with pytest.raises(AssertionError):
        bedrock.check_signature(request)
    request.raw = request.raw[:-1]


def test_options_are_for_the_default_model_and_a_temperature_for_all(launch, site, vendors):
    thinking = {"type": "adaptive", "display": "summarized"}
    env = {
        "SIDEMAN_MODEL": PROVIDERS["anthropic"].model,
        "SIDEMAN_MODEL_OPTIONS": json.dumps({"thinking": thinking}),
        "SIDEMAN_TEMPERATURE": "0.5",
    }
    key = launch.sideman(site, vendors, env).key("admin")
    for provider in PROVIDERS.values():
        vendors.say(provider.api, "Hello.")
        assert key.ask("Hi", model=provider.model).status_code == 200
    bodies = [request.body for request in vendors.requests]
    assert [body.get("thinking") for body in bodies] == [None, None, thinking, None]
    temperatures = [body.get("inferenceConfig", body).get("temperature") for body in bodies]
    assert temperatures == [0.5, 0.5, None, 0.5]


def test_anthropic_caches_the_instructions_and_the_thread_so_far(admin, vendors):
    later = second_request(admin, vendors, PROVIDERS["anthropic"], count_orders())
    earlier = vendors.requests[0].body
    assert (earlier["tools"], earlier["system"]) == (later["tools"], later["system"])
    for request in vendors.requests:
        assert request.body["system"][-1]["cache_control"] == CACHED
        assert request.body["messages"][-1]["content"][-1]["cache_control"] == CACHED
        assert request.raw.count(b"cache_control") == 2


def test_anthropic_gets_its_signed_thinking_back(admin, vendors):
    body = second_request(admin, vendors, PROVIDERS["anthropic"], Thought("Hm."), count_orders())
    signed = {"type": "thinking", "thinking": "Hm.", "signature": SIGNATURE}
    assert body["messages"][1]["content"][0] == signed


def test_bedrock_gets_its_signed_reasoning_back(admin, vendors):
    body = second_request(admin, vendors, PROVIDERS["bedrock"], Thought("Hm."), count_orders())
    signed = {"reasoningText": {"text": "Hm.", "signature": SIGNATURE}}
    assert body["messages"][1]["content"][0] == {"reasoningContent": signed}


def test_responses_gets_its_encrypted_reasoning_and_its_phase_back(admin, vendors):
    steps = Thought("Hm."), "Counting.", count_orders()
    body = second_request(admin, vendors, PROVIDERS["responses"], *steps, phase="commentary")
    assert (body["include"], body["reasoning"]) == (
        ["reasoning.encrypted_content"],
        {"summary": "auto"},
    )
    _, reasoning, message, _, _ = body["input"]
    assert (reasoning["id"], reasoning["encrypted_content"]) == ("item_0", SIGNATURE)
    assert message == {"role": "assistant", "content": "Counting.", "phase": "commentary"}


@pytest.mark.parametrize("name", ["openai/gpt-4o-mini", "openai/gpt-5-chat-latest"])
def test_a_model_that_does_not_reason_is_not_asked_to(admin, vendors, name):
    vendors.say(responses, "Hello.")
    admin.stream("Hi", model=name)
    assert not {"reasoning", "include"} & set(vendors.requests[0].body)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("responses", {"ending": "incomplete"}),
        ("anthropic", {"stop_reason": "max_tokens"}),
        ("bedrock", {"stop_reason": "guardrail_intervened"}),
        ("chat", None),
    ],
)
def test_an_answer_that_was_cut_short_says_so(admin, vendors, name, options):
    provider = PROVIDERS[name]
    if options:
        vendors.say(provider.api, "There are", **options)
    else:
        vendors.reply(Raw(frame({"content": "There are"}, "length")))
    text = admin.stream("How many?", model=provider.model).one("text")["content"]
    assert text.startswith("There are") and "cut short" in text
