import os
import tempfile

import lit.formats

config = globals()["config"]  # lit supplies it.
config.name = "lanewise-example"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.test_exec_root = os.path.join(tempfile.gettempdir(), "lanewise-lit-example")
