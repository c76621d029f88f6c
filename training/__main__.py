"""Makes the built-in sorter's weights, or measures it: `python -m training FOLDER [--measure]`."""

import argparse
import textwrap
from pathlib import Path

from threadpoolctl import threadpool_limits

from training import corpus, fitting, measuring

TARGET = Path(__file__).parent.parent / "src/watchbill/sorting/trained.py"
HEAD = '''"""The sorter's weights, in hundredths. `python -m training` writes this file.

Trained on the Enron corpus, on Parakweet Labs' EmailIntentDataSet (Apache-2.0) and on the SpamAssassin public
corpus. docs/sorting.md has the credits.
"""
'''


def source_of(weights) -> str:
    tables = {"VOCABULARY": sorted(weights.vocabulary)}
    for name in ("request", "bulk", "answered"):
        pairs = sorted(getattr(weights, name).items())
        tables[name.upper()] = [f"{feature}={round(value * 100)}" for feature, value in pairs if value]
    wrapped = {name: textwrap.fill(" ".join(entries), 110) for name, entries in tables.items()}
    return HEAD + "".join(f'\n{name} = """\n{text}\n"""\n' for name, text in wrapped.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds answered.mbox, requests.tsv, spam-2 and easy-ham-2")
    parser.add_argument("--measure", action="store_true", help="cross-validate, and write nothing")
    arguments = parser.parse_args()
    if missing := [name for name in corpus.NEEDED if not (arguments.folder / name).exists()]:
        parser.error(f"{arguments.folder} lacks {', '.join(missing)}. See docs/sorting.md.")
    data = corpus.load(arguments.folder)
    with threadpool_limits(1):
        if arguments.measure:
            for name, figure in measuring.report(list(measuring.folds_of(data))):
                print(f"| {name} | {figure} |")
        else:
            TARGET.write_text(source_of(fitting.fit(data)), encoding="utf-8")


if __name__ == "__main__":
    main()
