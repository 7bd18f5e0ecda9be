"""Resolve requirements.lock with uv, from wheels alone, for each platform and Python that wordplus supports."""

import os
import re
import subprocess
import sys
from itertools import product

from install import ROOT, TORCH_VERSION

PLATFORMS = ["x86_64-manylinux_2_28", "aarch64-manylinux_2_28", "aarch64-apple-darwin", "x86_64-pc-windows-msvc"]
PYTHONS = ["3.11.0", "3.11.5", "3.12.0", "3.13.0"]  # the lock's pins change at 3.11.5
COME_WITH_TORCH = ("torch", "triton", "nvidia-", "cuda-")  # uv sees the CUDA build, which pins its own


def names_in(requirements):
    return {re.sub(r"[_.]", "-", name).lower() for name in re.findall(r"^([\w.-]+)==", requirements, re.MULTILINE)}


def problem(platform, python):
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "pyproject.toml", "--extra", "dev", "--quiet"]
    command += ["--constraint", "requirements.lock", "--only-binary", ":all:"]
    command += ["--python-platform", platform, "--python-version", python]
    environment = {**os.environ, "MACOSX_DEPLOYMENT_TARGET": "14.0"}
    torch = f"torch=={TORCH_VERSION}"
    resolved = subprocess.run(command, input=torch, cwd=ROOT, env=environment, capture_output=True, text=True)
    if resolved.returncode:
        return resolved.stderr
    unpinned = names_in(resolved.stdout) - names_in((ROOT / "requirements.lock").read_text(encoding="utf-8"))
    return ", ".join(f"{name} is not pinned" for name in sorted(unpinned) if not name.startswith(COME_WITH_TORCH))


if __name__ == "__main__":
    failed = False
    for platform, python in product(PLATFORMS, PYTHONS):
        found = problem(platform, python)
        print(f"{platform}, Python {python}: {found or 'resolves'}", flush=True)
        failed = failed or bool(found)
    sys.exit(failed)
