# mypy: allow-subclassing-any
"""Puts the a2apark program into the wheel.

deploy/release names a folder that it has built in A2APARK_RELEASE, with A2APARK_VERSION, GOOS and GOARCH.
Otherwise the program is built here, with Go, from the repository around this folder.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

VERSION = os.environ.get("A2APARK_VERSION", "0.0.0.dev0")

# The program is static, so one wheel serves glibc and musl. Go needs macOS 12.
PLATFORMS = {
    "linux/amd64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


class Program(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        repository = Path(self.root).parent
        if shutil.which("go") is None or not (repository / "go.mod").exists():
            raise RuntimeError("building a2apark needs Go on the path, and the whole repository; or install a release's wheel")
        system, machine = subprocess.check_output(["go", "env", "GOOS", "GOARCH"], text=True).split()
        if f"{system}/{machine}" not in PLATFORMS:
            raise RuntimeError(f"a2apark has no wheel for {system}/{machine}, only for {', '.join(PLATFORMS)}")
        self.scratch = tempfile.TemporaryDirectory()
        folder = Path(os.environ.get("A2APARK_RELEASE", self.scratch.name))
        if "A2APARK_RELEASE" not in os.environ:
            build = ["go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", f"{folder}/", "./cmd/a2apark"]
            subprocess.run(build, cwd=repository, env=os.environ | {"CGO_ENABLED": "0"}, check=True)
        program = "a2apark.exe" if system == "windows" else "a2apark"
        for file in folder / program, folder / "THIRD_PARTY_LICENSES", repository / "LICENSE", repository / "NOTICE":
            if file.exists():
                build_data["force_include"][str(file)] = f"a2apark/bin/{file.name}"
        build_data.update(pure_python=False, tag=f"py3-none-{PLATFORMS[f'{system}/{machine}']}")
