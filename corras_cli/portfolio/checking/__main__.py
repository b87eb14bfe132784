"""Read a large instance in a process of its own, which can be stopped at any moment.

python -m corras_cli.portfolio.checking FILE FORMAT RESULT
"""

import pickle
import sys
from pathlib import Path

from corras_cli.errors import InputError
from corras_cli.features.base import Malformed
from corras_cli.io.files.instances import line_blocks
from corras_cli.portfolio.checking.contents import Contents, read_contents


def main(path: str, suffix: str, result: str) -> None:
    try:
        found: Contents | Exception = read_contents(Path(path), line_blocks(Path(path)), suffix)
    except (Malformed, InputError) as error:
        found = error
    with Path(result).open("wb") as file:
        pickle.dump(found, file, pickle.HIGHEST_PROTOCOL)


if __name__ == "__main__":
    main(*sys.argv[1:])
