"""The arguments of every subcommand."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from pathlib import Path

from curation.library.labels.schemes import SCHEMES
lazy from classifiers.kinds import kinds_for
lazy from classifiers.tasks.registry import TASKS
lazy from curation.exchange.formats.streams.encodings import listed_encoding


def count(text: str) -> int:
    if int(text) < 0:
        raise ValueError(text)
    return int(text)


def port(text: str) -> int:
    if not 0 < int(text) < 65536:
        raise ValueError(text)
    return int(text)


def seed(text: str) -> int:
    if not 0 <= int(text) < 2**32:
        raise ValueError(text)
    return int(text)


def column_and_role(text: str) -> tuple[str, str]:
    column, _, role = text.rpartition("=")
    if not (column and role):
        raise ArgumentTypeError("give it as COLUMN=ROLE, such as Headline=title")
    return column.strip(), role.strip()


def encoding(text: str) -> str:
    try:
        return text and listed_encoding(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from error


def build_parser(command: str = "") -> ArgumentParser:
    parser = ArgumentParser(
        prog="litcurate",
        description="A web annotation assistant for biomedical curators.",
        epilog="Django's own commands work too, such as `migrate` and `check`.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    serve = add("serve", "Migrate, then run the web server, workers and scheduler on 127.0.0.1")
    serve.add_argument("--port", type=port, default=8000)

    for name, summary in (
        ("token", "Print a new API token, creating the user if new"),
        ("link", "Print a one-time link that sets a password, creating the user if new"),
    ):
        account = add(name, summary)
        account.add_argument("user", metavar="USER")
        account.add_argument("--admin", action="store_true", help="make the user an admin")
        if name == "link":
            account.add_argument(
                "--keep-tokens", action="store_true", help="let their API tokens go on working"
            )

    _add_exchange_arguments(
        add("import", "Import files into a collection"), add("export", "Export a collection")
    )

    for name, summary, replaced in (
        ("backup", "Write one archive of all data, even while the server runs", "an existing FILE"),
        ("restore", "Bring a backup back, on either database", "the data that is here"),
    ):
        keeping = add(name, summary)
        keeping.add_argument("file", metavar="FILE", type=Path)
        keeping.add_argument("--replace", action="store_true", help=f"overwrite {replaced}")
    add("doctor", "Check the database, broker, workers, GPU, encoders and disk, and say how to mend each")

    add("read", "Print a file's records as JSON Lines").add_argument("file", metavar="FILE", type=Path)

    train = add("train", "Train a model on a labelled file, with no database")
    if command == "train":  # Its help lists the model kinds, whose import would slow every other command.
        _add_training_arguments(train)

    datasets = add("datasets", "Download a public labelled set, and print its files' paths")
    datasets.add_argument("action", choices=["get"])
    datasets.add_argument("name", choices=["litcovid", "ohsumed"])
    datasets.add_argument(
        "--out", metavar="DIR", type=Path, help="by default, a new folder of the set's name"
    )

    for name, summary in (
        ("predict", "Print labels, scores and evidence for each record, as JSON Lines"),
        ("evaluate", "Print precision, recall and F1 on a labelled file, as JSON"),
    ):
        scoring = add(name, summary)
        scoring.add_argument("model", metavar="DIR", type=Path)
        scoring.add_argument("file", metavar="FILE", type=Path)
        if name == "evaluate":
            _add_scheme_argument(scoring)

    check = add("check-text", "Check a promotional piece with no database, and print its findings as JSON")
    check.add_argument("file", metavar="FILE", type=Path)
    check.add_argument("--reference", metavar="FILE", type=Path, help="the product's prescribing information")
    check.add_argument("--model", metavar="DIR", type=Path, help="a compliance model from `litcurate train`")

    _add_simulation_arguments(
        add("simulate", "Replay a review on labelled files, and print its learning curve")
    )

    for name in ("import", "read", "train", "predict", "evaluate", "simulate"):
        commands.choices[name].add_argument(
            "--encoding",
            metavar="NAME",
            type=encoding,
            default="",
            help="such as cp1250; by default, detected",
        )

    web = add("web", "Run the web server alone")
    web.add_argument("--host", default="127.0.0.1")
    web.add_argument("--port", type=port, default=8000)
    worker = add("worker", "Run one worker")
    worker.add_argument("queue", choices=["instant", "interactive", "default", "gpu"])
    worker.add_argument("--spare", action="store_true", help=SUPPRESS)  # Started by a busy worker.
    worker.add_argument("--hosted", help=SUPPRESS)  # A spare's queue, if that has no worker of its own.
    for process in (worker, add("scheduler", "Run the scheduler alone")):
        process.add_argument("--alive-file", metavar="FILE", type=Path, help="touched at each heartbeat")
    return parser


def _add_exchange_arguments(importing: ArgumentParser, export: ArgumentParser) -> None:
    for parser in (importing, export):
        parser.add_argument("slug", metavar="SLUG", help="the collection")
        parser.add_argument("--user", metavar="NAME", help="who does it; by default, the first admin")
    importing.add_argument("files", metavar="FILE", type=Path, nargs="+")
    importing.add_argument("--label", metavar="NAME", default="", help="give every record this label")
    importing.add_argument("--ignore-labels", action="store_true", help="leave the records to be reviewed")
    importing.add_argument(
        "--decisions", action="store_true", help="bring those of ASReview, Rayyan or Covidence"
    )
    importing.add_argument(
        "--source-name", metavar="NAME", default="", help="in the flow diagram, such as Embase"
    )
    importing.add_argument("--fetch-abstracts", action="store_true", help="missing ones, from PubMed")
    importing.add_argument(
        "--map",
        action="append",
        metavar="COLUMN=ROLE",
        type=column_and_role,
        default=[],
        help="such as Headline=title",
    )
    export.add_argument("--out", metavar="FILE", type=Path, help="by default, standard output")
    export.add_argument(
        "--format",
        help="csv, xlsx, jsonl, ris, bioc.xml, bioc.json or biocreative.csv; by default, as FILE ends",
    )
    export.add_argument("--log", action="store_true", help="the decision log instead of the items")
    search = export.add_argument_group("only the items that match")
    search.add_argument("--q", metavar="WORDS")
    search.add_argument("--label", metavar="NAME", help="it, or any narrower label")
    search.add_argument("--narrower", choices=["exclude"], help="find only the label itself")
    for option in (
        *("--state", "--suggested", "--min-confidence", "--max-confidence", "--decided-by", "--username"),
        *("--min-year", "--max-year", "--journal", "--job", "--flag", "--reason", "--note", "--evidence"),
    ):
        search.add_argument(option)


def _add_scheme_argument(parser: ArgumentParser) -> None:
    summary = "a vocabulary, so that labels may be given by identifier or synonym"
    parser.add_argument("--scheme", metavar="FILE", type=Path, help=summary)


def _add_training_arguments(train: ArgumentParser) -> None:
    train.add_argument("file", metavar="FILE", type=Path)
    _add_scheme_argument(train)
    kinds = "; ".join(f"for {name}: {', '.join(kinds_for(task))}" for name, task in TASKS.items())
    train.add_argument("--model", required=True, metavar="KIND", help=kinds)
    train.add_argument("--out", required=True, metavar="DIR", type=Path)
    train.add_argument("--encoder", metavar="NAME", help="a short name, hub name or folder")
    train.add_argument("--unlabelled", metavar="FILE", type=Path, help="more text, for kinds that can use it")
    cut = train.add_mutually_exclusive_group()
    cut.add_argument("--cut", choices=["f1"], help="cut scores where F1 is best (the default for topics)")
    cut.add_argument(
        "--recall", metavar="SHARE", type=float, help="of non-compliant sentences, to flag (default 0.95)"
    )
    train.add_argument("--seed", metavar="N", type=seed, default=0)
    train.add_argument("--preset", default="default", help="a deep model's settings: fast, best or paper")
    train.add_argument(
        "--start-from", metavar="DIR", type=Path, help="an earlier deep model to start warm from"
    )
    copies = train.add_argument_group("reworded copies of the examples of rare labels")
    copies.add_argument("--augment", action="append", choices=["synonyms", "back-translation"], default=[])
    copies.add_argument(
        "--augment-label", action="append", metavar="LABEL", default=[], help="just this label"
    )
    copies.add_argument(
        "--translators", nargs=2, metavar=("THERE", "BACK"), default=[], help="instead of Marian"
    )
    copies.add_argument("--via", metavar="LANGUAGE", default="Spanish", help="for T5 translators")


def _add_simulation_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("pool", metavar="POOL", type=Path, help="its labels stand in for the curator")
    parser.add_argument("--test", metavar="FILE", type=Path, help="other labelled records; not for screening")
    parser.add_argument("--decisions", metavar="N", type=count, help="audits included; for screening, all")
    parser.add_argument("--scheme", choices=list(SCHEMES), help="by default, the files' own labels")
    parser.add_argument(
        "--strategy",
        metavar="S",
        help="balanced (the default for topics), random (for compliance), most-likely or newest",
    )
    parser.add_argument("--label", metavar="NAME", help="the label that most-likely looks for")
    parser.add_argument("--seed", metavar="N", type=count, default=0)
    parser.add_argument("--plot", metavar="FILE", type=Path, help="draw the curves: .svg, .png or .pdf")
    screening = parser.add_argument_group("screening")
    screening.add_argument(
        "--known", metavar="N", type=count, help="start from N included and N excluded records; by default, 0"
    )
    screening.add_argument("--description", metavar="TEXT", help="the question and the inclusion criteria")
