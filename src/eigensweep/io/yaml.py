"""YAML 1.2, in which `1e-5` is a number, `no` is text and a repeated key is an error."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import DuplicateKeyError
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from eigensweep.errors import InputError

MAX_BYTES = 2_000_000


def read_mapping(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(
                f"{path}: is larger than {MAX_BYTES // 10**6} MB: "
                "write long axes as {start, stop, num}, and keep data in its own file."
            )
        content = YAML(typ="safe", pure=True).load(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}): check the path.") from None
    except DuplicateKeyError as error:
        key = str(error.problem).split(" with value")[0]
        line = error.problem_mark.line + 1
        raise InputError(f"{path}: line {line}: {key}: keep one of the two.") from None
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1
        raise InputError(
            f"{path}: line {line}: {error.problem}: this is not valid YAML; "
            "check the brackets and quotes, and use plain spaces, not tabs or no-break spaces."
        ) from None
    except UnicodeError:
        raise InputError(f"{path}: is not UTF-8 text: save it in that encoding.") from None
    except InputError:
        raise
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{path}: {cause}: save it as plain YAML.") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: holds no keys: `eigensweep init` writes a config to start from.")
    return content
