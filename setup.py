"""The one build step that pyproject.toml cannot express: adding the bundled files to a wheel."""

import runpy
import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

bundle = runpy.run_path("src/inarow/support/project.py")
FILES = bundle["bundled_names"]()


class BuildWithBundle(build_py):
    def get_source_files(self):
        """What goes into an sdist."""
        return [*super().get_source_files(), *FILES]

    def run(self):
        if self.editable_mode:
            return
        shutil.rmtree(self.build_lib, ignore_errors=True)  # or deleted modules would ship again
        super().run()
        for file in FILES:
            copy = Path(self.build_lib, "inarow", bundle["COPIES"].name, file)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)


setup(cmdclass={"build_py": BuildWithBundle})
