"""A benchmark's tables, for each neural method. A table yields its headings, and then its rows."""

from pathlib import Path

from benchmarks.verdicts import Bench, print_table
from training.calibrations import add_options, systems_with_material


def print_tables(parser, *tables):
    named = {table.__name__: table for table in tables}
    add_options(parser)
    parser.add_argument("--data", type=Path, required=True, help="holds the evaluation sets")
    parser.add_argument("--table", action="append", choices=named, help="by default, all")
    options = parser.parse_args()
    options.method = options.method or ["campplus", "builtin"]
    for system, domains in systems_with_material(options):
        print(f"\n## `{system.name}`")
        bench = Bench(system, domains, options)
        for name in options.table or named:
            if headings := next(rows := named[name](bench, options), None):
                print_table(headings, rows)


def shipped(bench, options):
    """The method and the model file with which to time it as it is shipped."""
    return bench.method, options.model_file if bench.method == "campplus" else None
