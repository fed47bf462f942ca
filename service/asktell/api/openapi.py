"""Describes routes for the OpenAPI document. The use cases, not FastAPI, validate requests."""

from typing import Annotated, Any

from fastapi import FastAPI, Path
from pydantic import BaseModel, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import TaggedUnionSchema

from asktell.api.problems import MEDIA_TYPE, Problem
from asktell.campaign.access import Role
from asktell.sheets.xlsx import XLSX

Name = Annotated[str, Path(description="The experiment's name.", examples=["coupling"])]
Number = Annotated[int, Path(examples=[1])]

_REFERENCE = "#/components/schemas/{model}"
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "Makes the request safe to resend for 7 days.",
    "schema": {"type": "string"},
}
_PROBLEM = {
    "description": "A problem. Programs should branch on its `code`.",
    "content": {MEDIA_TYPE: {"schema": {"$ref": _REFERENCE.format(model="Problem")}}},
}


class _Generator(GenerateJsonSchema):
    def tagged_union_schema(self, schema: TaggedUnionSchema) -> JsonSchemaValue:
        """Members that code tells apart may overlap: any name fits a plug-in's schema."""
        generated = super().tagged_union_schema(schema)
        return generated if "discriminator" in generated else {"anyOf": generated["oneOf"]}


def _schema(kind: Any) -> dict[str, Any]:
    return TypeAdapter(kind).json_schema(ref_template=_REFERENCE, schema_generator=_Generator)


def _spreadsheets(example: str) -> dict[str, Any]:
    workbook = {"schema": {"type": "string", "format": "binary"}, "example": "(an xlsx file)"}
    return {"text/csv": {"schema": {"type": "string"}, "example": example}, XLSX: workbook}


def described(
    role: Role | None,
    reply: tuple[Any, Any] | None,
    *,
    body: tuple[Any, Any] | None = None,
    table: str = "",
    table_reply: str = "",
    query: type[BaseModel] | None = None,
    idempotent: bool = False,
    statuses: tuple[int, ...] = (200,),
) -> dict[str, Any]:
    """A route's keyword arguments. `reply` and `body` are each a type and an example of it.

    `table` and `table_reply` are examples in CSV, where the body or the reply may be a spreadsheet.
    """

    def content(kind: Any, example: Any) -> dict[str, Any]:
        return {"content": {"application/json": {"schema": _schema(kind), "example": example}}}

    success: dict[str, Any] = {"description": "Success", **(content(*reply) if reply else {})}
    if table_reply:
        success["content"] |= _spreadsheets(table_reply)
    operation: dict[str, Any] = {
        "responses": {**{str(status): success for status in statuses}, "default": _PROBLEM},
        "parameters": [_IDEMPOTENCY_KEY] if idempotent else [],
    }
    if role:
        operation |= {"security": [{"bearer": []}, {"basic": []}], "x-role": role.value}
    if body:
        operation["requestBody"] = content(*body)
    if table:
        operation.setdefault("requestBody", {"content": {}})["content"] |= _spreadsheets(table)
    for name, schema in _schema(query)["properties"].items() if query else ():
        about = schema.pop("description", "")
        operation["parameters"].append(
            {"name": name, "in": "query", "description": about, "schema": schema}
        )
    return {"status_code": statuses[0], "response_model": None, "openapi_extra": operation}


def finish_document(app: FastAPI) -> None:
    """Has the app add what the routes share to its document, when that is first wanted."""
    generate = app.openapi

    def document() -> dict[str, Any]:
        if app.openapi_schema:
            return app.openapi_schema
        whole = generate()
        schemas = {"Problem": _schema(Problem)}
        schemas |= schemas["Problem"].pop("$defs")
        for operation in (each for path in whole["paths"].values() for each in path.values()):
            # FastAPI's own description of an error that this service never sends.
            operation["responses"].pop("422", None)
            for part in (operation.get("requestBody", {}), *operation["responses"].values()):
                for media in part.get("content", {}).values():
                    schemas |= media.get("schema", {}).pop("$defs", {})
            if role := operation.get("x-role"):
                about = operation.get("description", "")
                operation["description"] = f"{about}\n\nLeast role: `{role}`.".strip()
        whole["components"] = {
            "schemas": schemas,
            "securitySchemes": {
                "bearer": {"type": "http", "scheme": "bearer"},
                "basic": {"type": "http", "scheme": "basic", "description": "The key as password."},
            },
        }
        return whole

    app.openapi = document  # type: ignore[method-assign]
