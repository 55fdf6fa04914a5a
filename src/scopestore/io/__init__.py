"""Files, and the text formats that they hold."""

import os

PathLike = str | os.PathLike[str]
