"""The command that starts a program in bubblewrap, and the environment that it gets."""

import os
import shutil
import site
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from gameeval._util.text import storable
from gameeval_projections.errors import InputError

SCRATCH = "/scratch"
SYSTEM = [Path("/", name) for name in ("usr", "bin", "sbin", "lib", "lib32", "lib64", "libx32", "etc")]
_MACHINE = [Path("/sys/devices/system/cpu")]
# Where /etc/resolv.conf may lead.
_NAME_SERVICE = [
    Path("/run/systemd/resolve"),
    Path("/run/resolvconf"),
    Path("/run/NetworkManager/resolv.conf"),
]
_VARIABLES = [
    "PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "PYTHONPATH", "PYTHONUNBUFFERED", "LD_LIBRARY_PATH",
    "PYENV_ROOT", "PYENV_VERSION",
]  # fmt: skip
# Root would otherwise keep the right to unmount what hides a folder.
_ISOLATION = ["--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session"]
_TRIAL_SECONDS = 30


@dataclass(frozen=True)
class Sandbox:
    """What a program may read, and what is hidden within that. The deepest path over a file decides."""

    visible: tuple[Path, ...]
    hidden: frozenset[Path]
    working_folder: Path
    variables: tuple[str, ...] = ()
    has_network: bool = False

    def command(self, words: Sequence[str]) -> list[str]:
        """The command that runs these words in the sandbox, as the files are now."""
        options = [*_ISOLATION, *["--share-net"] * self.has_network, "--proc", "/proc", "--dev", "/dev"]
        options += ["--tmpfs", "/tmp", "--tmpfs", SCRATCH]
        mounts = sorted(dict(self._mounts()).items(), key=lambda mount: len(mount[0].parts))
        options += [word for _, mount in mounts for word in mount]
        options += ["--dir", str(self.working_folder), "--remount-ro", "/"]
        return [_bubblewrap(), *options, "--chdir", str(self.working_folder), "--", *words]

    def environment(self) -> dict[str, str]:
        """A few plain variables, and those that were granted."""
        own = {"HOME": SCRATCH, "TMPDIR": SCRATCH, "PYTHONUSERBASE": site.getuserbase()}
        return own | {name: os.environ[name] for name in (*_VARIABLES, *self.variables) if name in os.environ}

    def _mounts(self) -> Iterator[tuple[Path, list[str]]]:
        """Each mount by its place. Of two at one place, the later counts."""
        wanted = [*SYSTEM, *_MACHINE, *_NAME_SERVICE * self.has_network, *self.visible]
        shown: dict[Path, Path] = {}
        for place in sorted(filter(os.path.exists, wanted), key=lambda path: len(path.parts)):
            # Nothing can be mounted on a link inside another mount, where it leads to the real path anyway.
            is_inside = any(parent in shown for parent in place.parents)
            shown[place.resolve() if is_inside else place] = place.resolve()
        for place, source in shown.items():
            within = {secret for secret in self.hidden if source in secret.parents}
            # What lies within another needs no mount of its own, which would show its name.
            for secret in filter(os.path.exists, (it for it in within if within.isdisjoint(it.parents))):
                at = place / secret.relative_to(source)
                yield at, ["--tmpfs", str(at)] if secret.is_dir() else ["--ro-bind", os.devnull, str(at)]
        for place, source in shown.items():
            yield (
                place,
                ["--dev-bind" if source.is_relative_to("/dev") else "--ro-bind", str(source), str(place)],
            )

    def try_out(self, words: Sequence[str], seconds: float = _TRIAL_SECONDS) -> str | None:
        """Run a command to its end, and give the last thing that it said if it fails."""
        try:
            done = subprocess.run(
                self.command(words),
                env=self.environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                timeout=seconds,
            )
        except subprocess.TimeoutExpired:
            return f"It took over {seconds:g} seconds."
        except OSError as error:
            return str(error)
        said = done.stderr.decode(errors="replace").strip().splitlines() or [f"Exit code {done.returncode}."]
        return storable(said[-1]) if done.returncode else None


def _bubblewrap() -> str:
    if sys.platform == "linux" and (found := shutil.which("bwrap")):
        return found
    raise InputError(
        "--sandbox needs Linux and bubblewrap, and bwrap is not on PATH. Install it with "
        "`sudo apt install bubblewrap`, or `sudo dnf install bubblewrap`."
    )
