"""Errors that a user can act on. Each message is one line that names the cause and the fix."""


class FacetscoreError(Exception):
    """Anything that is not a bug in facetscore."""


class InputError(FacetscoreError):
    """A file, a request or a flag that cannot be used as given."""


class LimitError(InputError):
    """Input past a stated limit."""


class NotFoundError(FacetscoreError):
    """A facet, conversation or version that does not exist."""


class SetupError(FacetscoreError):
    """A setting, model or package that is wrong or missing."""


class JudgeError(FacetscoreError):
    """The judge refuses us or answers wrongly. Nothing improves until its set-up is mended."""


class JudgeUnavailableError(JudgeError):
    """The judge is down or overloaded. The same work can succeed later."""
