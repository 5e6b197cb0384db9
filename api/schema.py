"""What the OpenAPI schema needs to know beyond each view's own description."""

from functools import cache
from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema

from api import idempotency
from api.conventions import STORE_NOTHING
from api.problems import MEDIA_TYPE, ProblemDetails

TEXT = {"type": "string"}
ETAG = {"ETag": {"required": True, "schema": TEXT, "description": "For If-None-Match and If-Match."}}
RETRY_AFTER = {"schema": {"type": "integer", "minimum": 1}, "description": "Seconds."}
REPLAYED = {idempotency.REPLAYED: {"schema": {"enum": ["true"], **TEXT}, "description": "It is an earlier answer."}}
KEY = {"pattern": idempotency.PATTERN, **TEXT}


class Schema(AutoSchema):
    def get_summary(self) -> str:
        return self.get_operation_id().replace("_", " ").capitalize()

    def get_tags(self) -> list[str]:
        return [type(self.view).__module__.rpartition(".")[2]]

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        if operation := super().get_operation(*args, **kwargs):
            if self.path.startswith("/api/"):
                self._add_conventions(operation)
            if self.method == "PATCH" and "requestBody" in operation:
                operation["requestBody"]["required"] = True
            operation["responses"]["default"] = self._problem("Any other problem")
        return operation

    def _add_conventions(self, operation: dict[str, Any]) -> None:
        """As `api.conventions` carries them out."""
        responses, parameters = operation["responses"], operation.setdefault("parameters", [])
        successes = {status: response for status, response in responses.items() if status.startswith("2")}
        refusals = {"400": "The request is invalid", "401": "No valid token", "403": "The role is too low"}
        is_tagged = self.method != "POST" and "application/json" in successes.get("200", {}).get("content", {})
        if is_tagged:
            responses["200"]["headers"] = responses["200"].get("headers", {}) | ETAG
        if is_tagged and self.method == "GET":
            parameters.append(_header("If-None-Match", "An ETag. If it is the present one, the answer is 304."))
            responses["304"] = {"description": "Nothing has changed", "headers": ETAG}
        if "{" in self.path:
            refusals["404"] = "There is no such thing, or it is hidden from the caller"
        if "{" in self.path and self.method != "GET":
            parameters.append(_header("If-Match", "The ETag of this, or of what it is part of, when it was read."))
            refusals["412"] = "It has changed since it was read"
        if self.method == "POST" and self.path not in STORE_NOTHING:
            parameters.append(_header(idempotency.HEADER, "Makes the request safe to send again for 24 hours.", KEY))
            refusals["422"] = "The key was used for a different request"
            for response in successes.values():
                response["headers"] = response.get("headers", {}) | REPLAYED
        for status, description in refusals.items():
            responses.setdefault(status, self._problem(description))
        limited = {"headers": {"Retry-After": RETRY_AFTER | {"required": True}}}
        responses["429"] = self._problem("The caller's rate limit is used up") | limited
        operation["responses"] = dict(sorted(responses.items()))

    def _problem(self, description: str) -> dict[str, Any]:
        reference = self.resolve_serializer(ProblemDetails, "response").ref  # type: ignore[arg-type]
        return {"description": description, "content": {MEDIA_TYPE: {"schema": reference}}}


class Remembered(SchemaGenerator):
    """The schema is slow to work out, and anyone may ask for it."""

    def get_schema(self, request: object = None, public: bool = False) -> dict[str, Any]:
        return described()


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "api.access.BearerAuthentication"
    name = "bearerAuth"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


@cache
def described() -> dict[str, Any]:
    return dict(SchemaGenerator().get_schema(public=True))  # type: ignore[no-untyped-call]


def _header(name: str, description: str, shape: dict[str, str] = TEXT) -> dict[str, Any]:
    return {"in": "header", "name": name, "schema": shape, "description": description}
