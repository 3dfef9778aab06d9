"""The program that shell text plainly starts with. Anything less than plain gives None."""

import os
import re
from typing import List, Mapping, NamedTuple, Optional, Set, Tuple

_QUOTED = r"""'[^']*'|"(?:[^"\\]|\\.)*\""""
_WORD = re.compile(r"""(?:[ \t]|\\\n)*(?!#)((?:[^\s;&|<>()'"\\]|\\[^\n]|{})+)""".format(_QUOTED), re.DOTALL)
_BETWEEN = re.compile(r"(?:\s|#[^\n]*)*")
_END = re.compile(r"[ \t]*(?:#[^\n]*)?(?:\n|;|&&)")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)\+?=")
_VARIABLE = re.compile(r"\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})")
_PIECE = re.compile(_QUOTED + r"""|[^'"]+""", re.DOTALL)
# These neither make a program nor change where one is looked for.
_PREAMBLES = ("set", "export", "ulimit", "umask")
_PREFIXES = ("exec", "time", "env", "nohup")


class Start(NamedTuple):
    program: str
    is_alone: bool  # no other command follows
    has_fallback: bool  # `||` follows, so the script may expect it to be missing
    argument: Optional[str]  # its first, if that is plain


def start_of(script: str, variables: Mapping[str, str]) -> Optional[Start]:
    assigned: Set[str] = set()
    position = 0
    while True:
        words, position = _statement(script, position)
        while words and (_ASSIGNMENT.match(words[0]) or words[0] in _PREFIXES):
            if _runs_code(words[0]):
                return None
            assigned.update(_ASSIGNMENT.findall(words.pop(0))[:1])
        if words and words[0] not in _PREAMBLES:
            break
        end = _END.match(script, position)
        if not end or any(_runs_code(word) or word.startswith("+") for word in words):
            return None
        assigned.update(name for word in words for name in _ASSIGNMENT.findall(word)[:1])
        position = end.end()
    rest = script[position:].replace("\\\n", " ").lstrip(" \t").rstrip()
    is_function = len(words) == 1 and rest.startswith("(")
    is_redirection = len(words) == 1 and words[0].isdigit()
    if "PATH" in assigned or is_function or is_redirection:
        return None
    known = {name: text for name, text in variables.items() if name not in assigned}
    program = _expanded(words[0], known)
    if not program or program.startswith("-"):
        return None
    # An unquoted variable may hold more words than the program.
    argument = _expanded(words[1], known) if words[1:] and "$" not in re.sub(_QUOTED, "", words[0]) else None
    has_fallback = "||" in re.split(r"[\n;]", re.sub(_QUOTED, "", rest))[0]
    return Start(program, not re.search(r"[\n;|(`]|&&", rest), has_fallback, argument)


def _statement(script: str, position: int) -> Tuple[List[str], int]:
    """Its words as they are written, up to the first operator, and where they end."""
    between = _BETWEEN.match(script, position)
    position, words = between.end() if between else position, []
    word = _WORD.match(script, position)
    while word:
        words.append(word.group(1))
        position = word.end()
        word = _WORD.match(script, position)
    return words, position


def _runs_code(word: str) -> bool:
    return "$(" in word or "`" in word or word.endswith("$")


def _expanded(word: str, variables: Mapping[str, str]) -> Optional[str]:
    text = ""
    for piece in _PIECE.findall(word):
        if piece.startswith("'"):
            text += piece[1:-1]
            continue
        is_quoted, piece = piece.startswith('"'), piece.strip('"')
        names = ["".join(found) for found in _VARIABLE.findall(piece)]
        if re.search(r"[$`\\]", _VARIABLE.sub("", piece)) or not all(name in variables for name in names):
            return None
        piece = _VARIABLE.sub(lambda found: variables[found.group(1) or found.group(2)], piece)
        if not is_quoted and re.search(r"[*?\[{]", piece):
            return None
        if not is_quoted and re.search(r"\s", piece):  # A variable holds a launcher with its options.
            return re.split(r"\s", text + piece.lstrip())[0] if " " not in text else None
        text += piece
    return os.path.expanduser(text) if word.startswith("~") else text
