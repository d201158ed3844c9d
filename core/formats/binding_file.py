"""A binding as a small JSON file that people edit."""

import json
from pathlib import Path
from typing import Any

from ..errors import KinemimeError, suggest
from ..retarget.binding import Binding
from ..roles import PARTS
from .files import PathLike, read_text, write_text

FORMAT, VERSION = "kinemime-binding", 1
_KEYS = ("format", "version", "bones", "links", "weights", "scale", "fixed_base", "start_pose")


def read_binding(path: PathLike) -> Binding:
    return binding_from_text(read_text(Path(path)), str(path))


def write_binding(binding: Binding, path: PathLike) -> None:
    write_text(Path(path), binding_to_text(binding))


def binding_to_text(binding: Binding) -> str:
    content = {
        "format": FORMAT,
        "version": VERSION,
        "bones": dict(binding.bones),
        "links": dict(binding.links),
        "weights": {part: binding.weight(part) for part in PARTS},
        "scale": binding.scale,
        "fixed_base": binding.fixed_base,
        "start_pose": dict(binding.start_pose),
    }
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"


def binding_from_text(text: str, origin: str) -> Binding:
    """`origin` is what messages call the text."""
    try:
        return _binding(json.loads(text))
    except json.JSONDecodeError as error:
        raise KinemimeError(
            f"{origin}, line {error.lineno}: not valid JSON ({error.msg}). Correct it, or save a "
            "new binding."
        ) from None
    except (RecursionError, ValueError, OverflowError):
        raise KinemimeError(f"{origin}: not a Kinemime binding. Save a new one.") from None
    except KinemimeError as error:
        raise KinemimeError(f"{origin}: {error}") from None


def _binding(content: Any) -> Binding:
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise KinemimeError("not a Kinemime binding. Save one with --save-binding and edit that.")
    version = content.get("version")
    if type(version) is not int or not 1 <= version <= VERSION:
        raise KinemimeError(
            f"binding version {version!r} is unknown to this Kinemime, which reads up to "
            f"{VERSION}. Update Kinemime."
        )
    for key in content:
        if key not in _KEYS:
            raise KinemimeError(f"{key!r} is no part of a binding. {suggest(key, _KEYS)}")
    scale, fixed_base = content.get("scale"), content.get("fixed_base", False)
    if type(scale) not in (int, float, type(None)) or type(fixed_base) is not bool:
        raise KinemimeError("scale must be a number or null, and fixed_base true or false.")
    weights = _section(content, "weights", (int, float), "a number")
    return Binding(
        bones=_section(content, "bones", (str,), "a name in quotes"),
        links=_section(content, "links", (str,), "a name in quotes"),
        weights={part: float(weight) for part, weight in weights.items() if weight != 1},
        scale=scale,
        fixed_base=fixed_base,
        start_pose=_section(content, "start_pose", (int, float), "radians or metres"),
    )


def _section(
    content: dict[str, Any], key: str, kinds: tuple[type, ...], what: str
) -> dict[str, Any]:
    section = content.get(key, {})
    if not isinstance(section, dict):
        raise KinemimeError(f"{key} must be a list of pairs in braces.")
    for name, value in section.items():
        if value is not None and type(value) not in kinds:
            raise KinemimeError(f"{key}.{name} is {value!r}; give {what}.")
    return {name: value for name, value in section.items() if value is not None}
