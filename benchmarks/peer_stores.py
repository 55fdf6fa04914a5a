"""Other places to keep JSON, each used as its documentation shows, behind scopestore's methods."""

import hashlib
import json
from pathlib import Path
from typing import Any

import diskcache
import pygit2
from disk_objectstore import Container


def encoded(value: Any) -> bytes:
    return json.dumps(value, sort_keys=True).encode()


class Git:
    def __init__(self, folder: Path) -> None:
        self._repository = pygit2.init_repository(folder, bare=True)

    def put(self, value: Any) -> str:
        return str(self._repository.create_blob(encoded(value)))

    def put_many(self, values: list[Any]) -> list[str]:
        return list(map(self.put, values))

    def get(self, key: str) -> Any:
        return json.loads(self._repository[key].data)  # libgit2 checks the hash.

    def close(self) -> None:
        self._repository.free()


class Packs:
    compress = False  # Its default.

    def __init__(self, folder: Path) -> None:
        self._container = Container(folder)
        if not self._container.is_initialised:
            self._container.init_container()

    def put(self, value: Any) -> str:
        return self._container.add_object(encoded(value))

    def put_many(self, values: list[Any]) -> list[str]:
        return self._container.add_objects_to_pack(
            list(map(encoded, values)), compress=self.compress
        )

    def get(self, key: str) -> Any:
        return checked(key, self._container.get_object_content(key))

    def close(self) -> None:
        self._container.close()


class CompressedPacks(Packs):
    compress = True


class Cache:
    def __init__(self, folder: Path) -> None:
        self._cache = diskcache.Cache(folder, eviction_policy="none")

    def put(self, value: Any) -> str:
        key = hashlib.sha256(data := encoded(value)).hexdigest()
        self._cache[key] = data
        return key

    def put_many(self, values: list[Any]) -> list[str]:
        with self._cache.transact():
            return list(map(self.put, values))

    def get(self, key: str) -> Any:
        return checked(key, self._cache[key])

    def close(self) -> None:
        self._cache.close()


def checked(key: str, data: bytes) -> Any:
    if hashlib.sha256(data).hexdigest() != key:
        raise ValueError(f"{key} is damaged")
    return json.loads(data)
