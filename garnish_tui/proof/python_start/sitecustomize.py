"""A gate's Python runs this as it starts, so that its imports leave bytecode even under ``-B``."""

import os
import sys

sys.dont_write_bytecode = not getattr(sys, "pycache_prefix", None)

# Step aside for the module of this name that would have run.
_here = os.path.dirname(__file__)  # noqa: PTH120 - pathlib is slow to import.
sys.path[:] = [entry for entry in sys.path if entry != _here]
_this = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError as error:
    sys.modules[__name__] = _this
    if getattr(error, "name", __name__) != __name__:
        raise
