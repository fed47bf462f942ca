"""Tries an import, and stores it only once the person has seen how that very file is read."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from asktell.campaign.errors import Code, Refusal
from asktell.campaign.idempotency import digest
from asktell.campaign.setups import setup_of
from asktell.campaign.sheets import fields, imports, inspection, pools
from asktell.dashboard.views import Context, View
from asktell.definition.errors import Invalid

ROWS_SHOWN = 200
_COLUMN = "column:"
_FILE_OPTIONS = ("sheet", "decimal", "encoding")


def file_options(form: Mapping[str, str]) -> dict[str, str]:
    return {key: form[key] for key in _FILE_OPTIONS if form.get(key)}


class Upload:
    def __init__(self, view: View, form: Mapping[str, str], data: bytes) -> None:
        self._view, self._form, self._data = view, form, data
        self.is_pool = form.get("holds") == "candidates"
        self._mapping = {
            key.removeprefix(_COLUMN): name
            for key, name in form.items()
            if key.startswith(_COLUMN) and name != "*"
        }
        self._query: dict[str, Any] = {**file_options(form), "columns": json.dumps(self._mapping)}
        if not self.is_pool:
            self._query |= {"append": "append" in form, "limit": ROWS_SHOWN}
        self._fingerprint = digest([self._query, hashlib.sha256(data).hexdigest()])

    @property
    def is_approved(self) -> bool:
        return self._form.get("approved") == self._fingerprint

    def run(self, *, dry_run: bool) -> Mapping[str, Any]:
        use_case = pools.add_table if self.is_pool else imports.import_results
        query = self._query | {"dry_run": dry_run}
        return use_case(self._view.call, self._view.name, query, self._data)

    def preview(self) -> Context:
        setup = setup_of(self._view.stored.definition)
        context: Context = {
            "form": self._form,
            "mapping": self._mapping,
            "fields": (fields.parameter_fields if self.is_pool else fields.result_fields)(setup),
            "fingerprint": self._fingerprint,
        }
        try:
            reply = self.run(dry_run=True)
        except Invalid as error:
            errors = [error.detail]
        except Refusal as refusal:
            if refusal.code is not Code.INVALID_REQUEST:
                raise
            errors = [error["detail"] for error in refusal.errors] or [refusal.detail]
        else:
            return context | {"reply": reply, "layout": reply, "errors": []}
        return context | {"reply": None, "layout": self._plain_layout(), "errors": errors}

    def _plain_layout(self) -> Mapping[str, Any] | None:
        """The sheets and columns of a file that was refused, so that they can be chosen."""
        with suppress(Invalid, Refusal):
            return inspection.inspect_sheet(self._view.call, file_options(self._form), self._data)
        return None
