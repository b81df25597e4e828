"""Owning GL objects. moderngl frees nothing by itself, and reports a full GPU only when asked."""

from typing import Any, TypeVar

import moderngl
from numpy.typing import NDArray

from ..errors import BackendError
from .context import checked, is_software

MAX_BUFFER_BYTES = 2**31 - 1

Resource = TypeVar("Resource")


class Resources(dict[str, Any]):
    """GL objects by name, each freed when it is replaced."""

    def __init__(self, context: moderngl.Context) -> None:
        super().__init__()
        self._context = context

    def keep(self, name: str, resource: Resource) -> Resource:
        self._drop(name)
        self[name] = resource
        return resource

    def reserve(self, name: str, size: int) -> moderngl.Buffer:
        """A storage buffer of at least this size; the one in hand is kept if it is large enough."""
        if name in self and self[name].size >= size:
            return self[name]
        if size > (limit := self._buffer_limit()):
            raise BackendError(
                f"the scene needs a buffer of {size >> 20} MiB; this GPU allows {limit >> 20} MiB"
            )
        self._drop(name)
        with checked(self._context, f"reserving {size >> 20} MiB"):
            return self.keep(name, self._context.buffer(reserve=max(size, 32)))

    def upload(self, name: str, *arrays: NDArray[Any]) -> None:
        """Fill a storage buffer with the arrays, one after another."""
        buffer, offset = self.reserve(name, sum(array.nbytes for array in arrays)), 0
        for array in arrays:
            if array.size:
                # Some drivers find the memory only now.
                with checked(self._context, "uploading the scene"):
                    buffer.write(array, offset)
            offset += array.nbytes

    def release(self) -> None:
        for name in list(self):
            self._drop(name)

    def bytes_held(self) -> int:
        buffers = [each for each in self.values() if isinstance(each, moderngl.Buffer)]
        textures = [each for each in self.values() if isinstance(each, moderngl.Texture)]
        texels = sum(4 * each.width * each.height * int(each.dtype[1]) for each in textures)
        return texels + sum(each.size for each in buffers)

    def _drop(self, name: str) -> None:
        if name in self:
            self.pop(name).release()

    def _buffer_limit(self) -> int:
        stated = self._context.info["GL_MAX_SHADER_STORAGE_BLOCK_SIZE"]
        # llvmpipe states 128 MiB, yet takes any size; limits of 2 GiB and up read as negative.
        return MAX_BUFFER_BYTES if stated <= 0 or is_software(self._context) else stated
