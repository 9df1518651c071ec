"""Gives one file the owner, mode and access control list of another."""

import os
import stat
from contextlib import suppress
from pathlib import Path

ACL_ATTRIBUTES = ("system.posix_acl_access", "system.nfs4_acl")


def copy_permissions(model: Path, target: Path, *, is_writable: bool = False) -> None:
    """Does nothing if `model` is missing. It opens neither file, which would drop this process's locks on it."""
    try:
        wanted = model.stat()
    except FileNotFoundError:
        return
    with suppress(PermissionError, AttributeError):
        os.chown(target, wanted.st_uid if os.geteuid() == 0 else -1, wanted.st_gid)
    wanted_acl, present_acl = _acl(model), _acl(target)
    for name in present_acl.keys() - wanted_acl.keys():  # inherited from the folder
        os.removexattr(target, name)
    for name, value in wanted_acl.items() - present_acl.items():
        os.setxattr(target, name, value)
    mode, present = stat.S_IMODE(wanted.st_mode) | (stat.S_IWUSR if is_writable else 0), target.stat()
    if present.st_gid != wanted.st_gid and not wanted_acl:  # another group gets no more than everybody has
        mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    if stat.S_IMODE(present.st_mode) != mode:
        target.chmod(mode)


def restrict_like(model: Path, target: Path, *, is_writable: bool = False) -> None:
    """Makes `target` no more readable than `model`. Another user's file passes if it is so already."""
    try:
        copy_permissions(model, target, is_writable=is_writable)
    except PermissionError:
        if target.stat().st_mode & ~model.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH):
            raise


def _acl(path: Path) -> dict[str, bytes]:
    found = {}
    for name in ACL_ATTRIBUTES:
        with suppress(OSError, AttributeError):  # the file has none, or the system does not
            found[name] = os.getxattr(path, name)
    return found
