"""The model in the form that treegui opens again."""

from treegui.base.files import write_text
from treegui.model.stored.json_form import to_json
from treegui.output.request import ExportRequest


def write(request: ExportRequest) -> None:
    write_text(request.path, to_json(request.model))
