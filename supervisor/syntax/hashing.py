"""The one hash behind all fingerprints. It is the same in every process."""

from hashlib import blake2b


def short_hash(content: str | bytes) -> str:
    """Sixteen hexadecimal digits."""
    if isinstance(content, str):
        content = content.encode(errors="surrogatepass")  # An escape in a Python string can give a lone surrogate.
    return blake2b(content, digest_size=8).hexdigest()
