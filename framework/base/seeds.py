"""Independent seeds from one."""

from hashlib import blake2b


def derive_seed(seed: int, *labels: int | str) -> int:
    """The 63-bit seed of one purpose, as in `derive_seed(seed, "episode", 7)`.

    It depends on the labels alone, never on what was drawn before, so work can be split in any way.
    """
    digest = blake2b("/".join(map(str, (seed, *labels))).encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 1
