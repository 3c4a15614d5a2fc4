"""The `earmark` command: the only code that prints or exits.

Every module here is loaded for `--help`, so each imports the library inside its commands.
"""

from earmark.cli.run import main

__all__ = ["main"]
