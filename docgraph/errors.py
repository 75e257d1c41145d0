"""What a user can get wrong. Each message names the cause and the remedy."""


class DocgraphError(Exception):
    """Shown as a message without a traceback; the command ends with `exit_status`."""

    exit_status = 2


class ConfigError(DocgraphError):
    """A wrong call or setting, or a missing tool that the settings need."""


class DataError(DocgraphError):
    """A data folder or label table that cannot be used."""


class ModelError(DocgraphError):
    """A model folder that cannot be loaded or written."""


class DocumentError(DocgraphError):
    """One file that cannot be read. The other files go on."""

    exit_status = 1


class FileChangedError(DocumentError):
    """A file that was written to while we needed it to stay as it was."""

    def __init__(self) -> None:
        super().__init__("The file changed while it was read; try again once it is written.")


class BugError(DocumentError):
    """A fault of the program's that one file brought out. Its note holds the traceback."""
