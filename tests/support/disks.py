"""A disk that stops at a chosen step, and one that forgets what was never synced."""

import os
import stat
from contextlib import contextmanager
from itertools import count
from unittest.mock import patch


class Killed(BaseException):
    pass


@contextmanager
def disk_stops(after, error):
    """From that change to the disk on, each one fails, so no clean-up can help."""
    steps = count()

    def failing(real):
        def step(*arguments, **options):
            if next(steps) >= after:
                raise error
            return real(*arguments, **options)

        return step

    changes = ("rename", "replace", "mkdir", "rmdir", "unlink", "fsync")
    with patch.multiple(os, **{name: failing(getattr(os, name)) for name in changes}):
        yield


class PowerCuts:
    """Notes what is durable under `root`, empty at first. An image maps paths to bytes, folders to None."""

    def __init__(self, root):
        self.root, self.synced = root, {}
        self.held = {}
        """Each file stays open, so that no other gets its inode number."""

    @contextmanager
    def watching(self, before_each_sync):
        def fsync(descriptor):
            before_each_sync()
            paths = {self.inode(path): path for path in (self.root, *self.root.rglob("*"))}
            path = paths[inode := os.fstat(descriptor).st_ino]
            self.synced[inode] = self.names_in(path) if path.is_dir() else path.read_bytes()

        try:
            with patch.object(os, "fsync", fsync):
                yield
        finally:
            for descriptor in self.held.values():
                os.close(descriptor)

    def inode(self, path):
        if (inode := path.stat().st_ino) not in self.held:
            self.held[inode] = os.open(path, os.O_RDONLY)
        return inode

    def names_in(self, folder):
        return {path.name: self.inode(path) for path in folder.iterdir()}

    def images(self):
        """Nothing unsynced survives; only names do; names and lengths do, with zeros for the data."""
        yield dict(self.only_synced(self.inode(self.root), ""))
        for zeros in (False, True):
            image = {}
            for path in sorted(self.root.rglob("*")):
                data = None if path.is_dir() else self.synced.get(self.inode(path), b"")
                padded = data.ljust(path.stat().st_size, b"\0") if zeros and path.is_file() else data
                image[str(path.relative_to(self.root))] = padded
            yield image

    def only_synced(self, folder, prefix):
        for name, inode in self.synced.get(folder, {}).items():
            if stat.S_ISDIR(os.fstat(self.held[inode]).st_mode):
                yield prefix + name, None
                yield from self.only_synced(inode, f"{prefix}{name}/")
            else:
                yield prefix + name, self.synced.get(inode, b"")


def lay_out(image, folder):
    folder.mkdir()
    for name, data in image.items():
        (folder / name).mkdir() if data is None else (folder / name).write_bytes(data)
    return folder
