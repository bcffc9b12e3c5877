"""What `inarow init --ci` writes: the repository's own workflows, and what they must install."""

import base64
import hashlib
import io
import json
import tomllib
import zipfile
from importlib import metadata, resources
from pathlib import Path

from inarow.support.code import PACKAGES
from inarow.support.project import COPIES, LOCK, WORKFLOWS, bundled, bundled_names

REQUIREMENTS, CONSTRAINTS = ".github/requirements.txt", ".github/constraints.txt"
WHEEL = b"Wheel-Version: 1.0\nGenerator: inarow\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def ci_files() -> dict[str, bytes]:
    """By their paths in the project."""
    installed = metadata.distribution("inarow")
    files = {name: _for_a_project(bundled(name).read_text("utf-8")) for name in WORKFLOWS}
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    if origin.get("vcs_info", {}).get("vcs") == "git" and origin["url"].startswith("https://"):
        source = f"inarow @ git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    else:  # inarow is not on PyPI, and a runner can reach neither this machine nor its SSH keys
        source = f"./.github/inarow-{installed.version}-py3-none-any.whl"
        files[source] = _wheel(installed)
    locked = tomllib.loads(bundled(LOCK).read_text("utf-8"))["package"]
    pins = (f"{one['name']}=={one['version']}\n" for one in locked if one["name"] != "inarow")
    files[CONSTRAINTS] = "".join(["# The versions that inarow is tested with.\n", *pins]).encode()
    files[REQUIREMENTS] = f"--constraint {Path(CONSTRAINTS).name}\n{source}\n".encode()
    return files


def _for_a_project(workflow: str) -> bytes:
    """It has no ./run."""
    workflow = workflow.replace("./run true", f"pip install --requirement {REQUIREMENTS}")
    return workflow.replace("./run ", "").encode()


def _wheel(installed: metadata.Distribution) -> bytes:
    """Of the code that is running, whose source and build tools may be long gone."""
    info = f"inarow-{installed.version}.dist-info"
    files = {f"inarow/{COPIES.name}/{name}": bundled(name).read_bytes() for name in bundled_names()}
    for package in PACKAGES:
        folder = Path(str(resources.files(package)))
        for file in folder.rglob("*"):
            if file.is_file() and "__pycache__" not in file.parts:
                files[f"{package}/{file.relative_to(folder)}"] = file.read_bytes()
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        files[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{info}/WHEEL"] = WHEEL
    record = "".join(_record(name, files[name]) for name in sorted(files))
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    with zipfile.ZipFile(wheel := io.BytesIO(), "w") as archive:
        for name in sorted(files):  # undated, so that the same code gives the same bytes
            archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    return wheel.getvalue()


def _record(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"
