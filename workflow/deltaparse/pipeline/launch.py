"""Runs the command line from this copy of the package, in an environment that need not have it installed.

The package is loaded by its path. Putting its parent on `sys.path` could expose another environment's packages.
"""

import sys
from importlib import import_module, util
from pathlib import Path

if __name__ == "__main__":
    spec = util.spec_from_file_location("deltaparse", Path(__file__).resolve().parents[1] / "__init__.py")
    assert spec and spec.loader
    sys.modules["deltaparse"] = util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["deltaparse"])
    import_module("deltaparse.cli").main()
