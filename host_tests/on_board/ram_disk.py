"""littlefs in RAM with a Pico's geometry, which records what is written to its flash."""

import os

import vfs

BLOCK = 4096


class Flash:
    def __init__(self, image):
        self.image = image
        self.writes = None  # given a list, it records each write's address and bytes
        self.erases = [0] * (len(image) // BLOCK)

    def readblocks(self, block, buffer, offset=0):
        at = block * BLOCK + offset
        buffer[:] = memoryview(self.image)[at : at + len(buffer)]

    def writeblocks(self, block, buffer, offset=0):
        at = block * BLOCK + offset
        self.image[at : at + len(buffer)] = buffer
        if self.writes is not None:
            self.writes.append((at, bytes(buffer)))

    def ioctl(self, operation, block):
        if operation == 6:
            self.erases[block] += 1
            self.writeblocks(block, b"\xff" * BLOCK)
        return {4: len(self.erases), 5: BLOCK}.get(operation, 0)


def formatted(blocks):
    flash = Flash(bytearray(b"\xff" * (blocks * BLOCK)))
    vfs.VfsLfs2.mkfs(flash, progsize=256)
    return mounted(flash)


def mounted(flash):
    """Make this flash the current folder."""
    os.chdir("/")
    try:
        vfs.umount("/ram")
    except OSError:
        pass
    vfs.mount(vfs.VfsLfs2(flash, progsize=256), "/ram")
    os.chdir("/ram")
    return flash


def history_files(folder="streamfit.history"):
    files = []
    for number in sorted(map(int, os.listdir(folder) if folder in os.listdir() else [])):
        with open("%s/%d" % (folder, number), "rb") as file:
            files.append(file.read())
    return files
