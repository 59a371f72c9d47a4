#!/usr/bin/env python
"""Starts the command of the same name that the package carries."""

import importlib.util
import os
import sys

package = importlib.util.find_spec("tilesim")
assert package is not None and package.origin is not None
command = os.path.join(os.path.dirname(package.origin), "cxx", os.path.basename(sys.argv[0]))
os.execv(command, [command, *sys.argv[1:]])
