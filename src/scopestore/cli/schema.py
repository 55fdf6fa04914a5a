import click

from scopestore.cli.help import command
from scopestore.cli.output import emit, emit_json


@command()
@click.argument("name", metavar="[TYPE]", required=False)
def schema(name: str | None) -> None:
    """Print the JSON Schema of a record type, or list the types.

    Example: scopestore schema run
    """
    from scopestore.records import schemas

    if name is None:
        emit("\n".join(schemas.schema()))
    else:
        emit_json(schemas.schema(name))
