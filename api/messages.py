"""Adds events and webhook messages to the schema. Each is an envelope whose `type` says what it holds."""

from typing import Any

from pydantic import BaseModel

from api.components import PLACE, Json, schema_of
from api.events import public
from kb.events import TYPES
from kb.webhooks import messages, records

WEBHOOKS: dict[str, tuple[str, type[BaseModel], str]] = {
    records.ANALYSIS: ("AnalysisFinished", messages.Analysis, "A snapshot was analysed, or could not be read"),
    records.MATCH: ("MatchFound", messages.NewMatch, "An analysis or a rematch found a match"),
    records.TEST: ("WebhookTest", messages.Trial, "An admin asked for a test"),
}
HEADERS = {
    "webhook-id": "The delivery's id, which is the same at every attempt.",
    "webhook-timestamp": "Of the attempt, in seconds since 1970.",
    "webhook-signature": "As Standard Webhooks lays down. There are two while a secret is being replaced.",
}


def describe(result: Json, **_: Any) -> Json:
    schemas = result["components"]["schemas"]
    schemas |= _events(schemas["Event"])
    envelope = schema_of(messages.Message, "response")
    for topic, (name, kind, _summary) in WEBHOOKS.items():
        data = schema_of(kind, "response", PLACE)
        schemas |= data.pop("$defs") | {f"{name}Message": _filled(envelope, topic, data=data)}
    result["components"]["schemas"] = dict(sorted(schemas.items()))
    return result | {"webhooks": {topic: {"post": _webhook(topic)} for topic in WEBHOOKS}}


def _events(envelope: Json) -> Json:
    kinds = {f"{name}Event": _filled(envelope, name, payload=_payload(kind)) for name, kind in TYPES.items()}
    references = {name: f"{PLACE}{name}Event" for name in TYPES}
    union = {
        "description": "Types may be added, so pass over one that you do not know.",
        "oneOf": [{"$ref": reference} for reference in references.values()],
        "discriminator": {"propertyName": "type", "mapping": references},
        "x-extensible": True,
    }
    return kinds | {"Event": union}


def _payload(kind: type[BaseModel]) -> Json:
    fields = public(schema_of(kind, "response")["properties"])
    return {"type": "object", "properties": fields, "required": list(fields)}


def _filled(envelope: Json, type: str, **content: Json) -> Json:
    fields = envelope["properties"] | {"type": {"const": type, "type": "string"}} | content
    return {"type": "object", "properties": fields, "required": list(fields)}


def _webhook(topic: str) -> Json:
    name, _, description = WEBHOOKS[topic]
    return {
        "operationId": f"on_{topic.replace('.', '_')}",
        "summary": description,
        "description": "What a webhook of the format `json` is sent.",
        "tags": ["webhooks"],
        "parameters": [
            {"in": "header", "name": header, "required": True, "schema": {"type": "string"}, "description": about}
            for header, about in HEADERS.items()
        ],
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": {"$ref": f"{PLACE}{name}Message"}}},
        },
        "responses": {
            "2XX": {"description": "It is delivered"},
            "410": {"description": "The webhook is paused"},
            "default": {"description": "The attempt has failed"},
        },
    }
