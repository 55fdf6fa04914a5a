import click

from scopestore.cli.output import emit, emit_json


@click.command()
@click.argument("name", metavar="[TYPE]", required=False)
def schema(name: str | None) -> None:
    """Print the JSON Schema of a record type, or list the types.

    Example: scopestore schema run
    """
    from scopestore.records.codec import RECORD_TYPES, record_type
    from scopestore.records.json_schema import json_schema

    if name is None:
        emit("\n".join(RECORD_TYPES))
    else:
        emit_json(json_schema(record_type(name)))
