"""The errors that a user can act on. Each message says what happened, where, and what to do."""


class NightbenchError(Exception):
    """Bad input or set-up. The command line prints the message and exits 2."""


class SuiteError(NightbenchError):
    """A suite file, or a selection from it, is wrong."""


class ReadError(NightbenchError):
    """A benchmark's output, a samples file or an import file cannot be read."""


class TargetError(NightbenchError):
    """A target could not be asked. `permanent` means that asking again would not help, or would do harm."""

    def __init__(self, message: str, code: str = "unreachable", *, permanent: bool = False) -> None:
        super().__init__(message)
        self.code = code
        self.permanent = permanent
