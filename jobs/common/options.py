"""Arguments that several commands share."""

import argparse
from typing import TYPE_CHECKING

from quotemill.model.engines import ENGINES, EngineOptions
from quotemill.model.errors import UsageError
from quotemill.transforms.archives.languages import detect_language, language_code
from quotemill.transforms.archives.options import FIELD_NAMES, ReadOptions

if TYPE_CHECKING:
    from quotemill.transforms.archives.article import Article

CHECKPOINT_HELP = "a bundled name, a folder, an s3:// or gs:// URL, or a Hugging Face id"
STANCE_MODEL_HELP = "a bundled language, an adapter's or a whole model's folder, or a whole model's URL"


def positive(value: str) -> int:
    if not value.isdecimal() or int(value) < 1:
        raise argparse.ArgumentTypeError(f"{value!r} is not a whole number above 0")
    return int(value)


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", default="auto", help="auto (a GPU if there is one), cpu, cuda, cuda:1, ...")


def add_engine(parser: argparse.ArgumentParser) -> None:
    add_device(parser)
    parser.add_argument(
        "--engine", choices=ENGINES, default="auto", help="auto: 8-bit OpenVINO on a CPU, 16-bit torch on a GPU"
    )


def add_target(parser: argparse.ArgumentParser, group: "argparse._ActionsContainer | None" = None) -> None:
    (group or parser).add_argument("--target", metavar="TARGET", help="a policy, a person, a body or a claim")
    parser.add_argument(
        "--also", action="append", default=[], metavar="NAME", help="another name for the target; may be repeated"
    )


def add_stance_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stance-model", metavar="REF", help=f"{STANCE_MODEL_HELP} (default: the bundled one)")


def add_sheet_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", type=_encoding, help="that of a spreadsheet, such as cp1250 (default: detect)")


def add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the input (the usual field names are found without these)")
    for field in FIELD_NAMES:
        group.add_argument(f"--{field}-field", metavar="NAME", help=f"the field with the {field}; a.b is nested")
    group.add_argument("--keep", action="append", default=[], metavar="NAME", help="copy this field into `extra`")
    group.add_argument("--date-order", choices=("dmy", "mdy"), help="for a file whose dates do not settle it")
    group.add_argument("--encoding", type=_encoding, help="such as cp1250 (default: detect)")
    group.add_argument(
        "--language", type=_language, metavar="CODE", help="for articles that state none (default: detect)"
    )


def _encoding(value: str) -> str:
    try:
        "".encode(value)
    except LookupError:
        raise argparse.ArgumentTypeError(f"{value!r} is not a known encoding") from None
    return value


def _language(value: str) -> str:
    if code := language_code(value):
        return code
    raise argparse.ArgumentTypeError(f"{value!r} is not a two-letter language code")


def read_options(args: argparse.Namespace) -> ReadOptions:
    return ReadOptions(
        fields={field: name for field in FIELD_NAMES if (name := getattr(args, f"{field}_field"))},
        keep=tuple(args.keep),
        date_order=args.date_order,
        encoding=args.encoding,
        language=args.language,
    )


def engine_options(args: argparse.Namespace, threads: int = 1) -> EngineOptions:
    engine = getattr(args, "engine", "auto")
    if engine == "openvino" and args.device not in ("auto", "cpu"):
        raise UsageError(f"--engine openvino runs on the CPU, not on --device {args.device}")
    return EngineOptions(device=args.device, engine=engine, threads=threads)


def add_texts(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--texts",
        action="append",
        default=[],
        metavar="INPUT",
        help="an archive with the articles of labels that give only an id; may be repeated",
    )


def labelled_texts(args: argparse.Namespace) -> dict[str, str]:
    return {name: article.text for name, article in labelled_articles(args).items()}


def labelled_articles(args: argparse.Namespace) -> dict[str, "Article"]:
    """Those of `--texts`, by the input's own id."""
    if not args.texts:
        return {}
    from quotemill.transforms.archives.article import Article
    from quotemill.transforms.archives.files import read_file
    from quotemill.transforms.archives.inputs import find_inputs

    rows = (row for file in find_inputs(args.texts).files for row in read_file(file.path, ReadOptions()))
    return {row.external_id: row for row in rows if isinstance(row, Article) and row.external_id}


def add_checkpoint_by_language(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--checkpoint", metavar="REF", help=f"{CHECKPOINT_HELP} (default: by the text's language)")


def checkpoint_for(args: argparse.Namespace, text: str) -> str:
    from quotemill.model.checkpoint import bundled_checkpoints

    if args.checkpoint:
        return str(args.checkpoint)
    language, bundled = detect_language(text), bundled_checkpoints()
    if language not in bundled:
        raise UsageError(
            f"the text seems to be in {language!r}, and checkpoints are bundled only for {' and '.join(bundled)}: "
            "name one with --checkpoint"
        )
    return language
