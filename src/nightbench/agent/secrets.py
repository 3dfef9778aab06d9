"""Secrets wait in a private folder while a round runs, and are masked in its files before any is fetched."""

import itertools
import json
import os
import re
import shutil
from typing import Dict, Iterable, List, Optional

from .reasons import Reason
from .state import RoundFolder, Unmeasured, names_in, read_json
from .text import CUT, expanded, native, readable

MASK = "***"
# In a case's folder: an empty file for each of its results in which something was masked.
MASKED_FOLDER = "masked"
_READ_FROM = re.compile(r"repeat-\d+\.(std(out|err)\.log$|results\.(csv|txt|jsonl)$|files/)")
# Masking anything shorter would garble results, and hide nothing.
_SHORTEST = 4
_CHUNK = 1 << 20
_OWN_NAME = re.compile(
    r"(warmup|repeat)-\d+\.(std(out|err)\.log|results\.(csv|txt|jsonl)|window|files|profile)"
    r"|(build|setup|before_each|teardown|service|container)\.log|logs|artifacts|masked|(started|\.measured)\.json"
)
_CREDENTIAL = re.compile(r"(^|_)(TOKEN|SECRET|KEY|JWT|CREDENTIALS?|AUTH)($|_)|PASSW(OR)?D", re.IGNORECASE)
_LOGIN = re.compile(r"://[^/\s:@]*:[^/\s@]+@")


def looks_secret(name: str, value: str) -> bool:
    """For a variable that nobody has declared as one."""
    return bool(_CREDENTIAL.search(name) or _LOGIN.search(value))


def shown(name: str, value: str) -> str:
    """For a record that many may read. A value that is withheld by mistake costs little there."""
    is_doubtful = re.search("TOKEN|SECRET|KEY|PSK", name.upper()) or re.search(r"://[^/\s@]+@", value)
    return "(withheld)" if is_doubtful or looks_secret(name, value) else value


def store(folder: RoundFolder, name: str, values: Dict[str, str]) -> None:
    os.makedirs(folder.path("secrets"), mode=0o700, exist_ok=True)
    descriptor = os.open(folder.path("secrets", name), os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    with open(descriptor, "wb") as file:
        file.write(json.dumps(values).encode("ascii"))


def _stored(folder: RoundFolder) -> Dict[str, str]:
    values: Dict[str, str] = {}
    for name in names_in(folder.path("secrets")):
        values.update(read_json(folder.path("secrets", name)) or {})
    return values


def resolve(folder: RoundFolder, runner: str, sources: Iterable[str]) -> Dict[str, str]:
    """The value of each source: as it was sent, or else from this machine."""
    values = _stored(folder)
    found = {source: look_up(source) for source in set(sources) - set(values)}
    if found:
        store(folder, runner, found)
    return {**values, **found}


def look_up(source: str) -> str:
    kind, _, name = source.partition(":")
    value = readable(os.environ.get(native(name), "")) if kind == "env" else ""
    if kind == "file":
        try:
            with open(expanded(name), "rb") as file:
                value = file.read(100000).decode("utf-8", "replace").rstrip("\r\n")
        except OSError as error:
            reason = "the secret's file {} cannot be read on the target: {}".format(name, error.strerror)
            raise Unmeasured(Reason.MISSING_SECRET, reason) from None
    if not value:
        raise Unmeasured(
            Reason.MISSING_SECRET, "the secret {}: {} is missing or empty; set it".format(kind, name)
        )
    return value


def _forms(values: Iterable[str]) -> List[str]:
    """A secret may be printed whole, a line at a time, or inside JSON. The longest is masked first."""
    forms = {form for value in values for form in (value, json.dumps(value)[1:-1], *value.splitlines())}
    return sorted((form for form in forms if len(form.strip()) >= _SHORTEST), key=len, reverse=True)


def masked(text: str, values: Iterable[str]) -> str:
    forms = _forms(values)
    for form in forms:
        text = text.replace(form, MASK)
    for form in forms if CUT in text else ():
        for start in range(1, len(form) - _SHORTEST + 1):
            text = text.replace(CUT + form[start:], CUT + MASK)
    return text


def seal(folder: RoundFolder) -> None:
    """Masks the secrets in everything that commands wrote, then forgets them."""
    values = _stored(folder).values()
    forms = [form.encode("utf-8", "replace") for form in _forms(values)]
    for part in ("cases", "runners", "logs") if forms else ():
        for parent, folders, names in os.walk(folder.path(part)):
            if part == "runners":
                folders[:] = [name for name in folders if name != "telemetry"]
            for name in set(names) - {"started.json", "hardware.json", "status.json"}:
                path = os.path.join(parent, name)
                _mask_file(path, forms, _mark_of(folder, path))
    for number in names_in(folder.path("cases")) if forms else ():
        _mask_names(folder.path("cases", number), values)
    shutil.rmtree(folder.path("secrets"), ignore_errors=True)


def _mask_names(case_folder: str, values: Iterable[str]) -> None:
    """Of what a command wrote beside its results. The names of the files that were kept are masked already."""
    strays = [name for name in os.listdir(case_folder) if not _OWN_NAME.fullmatch(name)]
    below = (os.walk(os.path.join(case_folder, name), topdown=False) for name in strays)
    for parent, folders, names in itertools.chain(*below, [(case_folder, [], strays)]):
        for name in (*folders, *names):
            hidden = os.path.join(parent, native(masked(readable(name), values)))
            if os.path.basename(hidden) != native(readable(name)):
                while os.path.lexists(hidden):
                    hidden += "_"
                os.rename(os.path.join(parent, name), hidden)


def _mark_of(folder: RoundFolder, path: str) -> Optional[str]:
    """For a file that results may be read from. Being empty, the mark needs no room."""
    number, _, name = os.path.relpath(path, folder.path("cases")).partition("/")
    return folder.path("cases", number, MASKED_FOLDER, name) if _READ_FROM.match(name) else None


def _mask_file(path: str, forms: List[bytes], mark: Optional[str]) -> None:
    if os.path.islink(path) or not os.path.isfile(path):
        return
    if not os.access(path, os.R_OK | os.W_OK) and os.stat(path).st_uid != os.getuid():
        os.remove(path)  # root wrote it, in a container that was killed
        return
    # In place, since the mask is shorter than any secret: a full disk cannot keep a secret in a log.
    with open(path, "r+b", 0) as file:
        read = written = 0
        carry = b""
        while True:
            chunk = os.pread(file.fileno(), _CHUNK, read)
            read += len(chunk)
            data = carry + chunk
            for form in forms:
                data = data.replace(form, MASK.encode("ascii"))
            if mark and len(data) < len(carry + chunk):
                # Or else the file goes, since a number in it may be wrong with nothing to show for it.
                try:
                    os.makedirs(os.path.dirname(mark), exist_ok=True)
                    open(mark, "ab").close()
                except OSError:
                    os.remove(path)
                    return
                mark = None
            cut = max(0, len(data) - len(forms[0])) if chunk else len(data)
            if written + len(data) < read:
                os.pwrite(file.fileno(), data[:cut], written)
            written, carry = written + cut, data[cut:]
            if not chunk:
                file.truncate(written)
                return
