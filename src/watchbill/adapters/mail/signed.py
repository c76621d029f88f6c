"""Takes the content out of signed mail. No signature is verified, and nothing is decrypted."""

import re

ENCRYPTED = "(This mail is encrypted, so its text is not shown here.)"

_PKCS7 = bytes.fromhex("06092a864886f70d0107")
_DATA, _SIGNED_DATA = _PKCS7 + b"\x01", _PKCS7 + b"\x02"
_OCTETS, _WRAPPERS = 0x04, (0xA0, 0x24)


def signed_content(smime: bytes) -> bytes | None:
    """The message inside opaque S/MIME (RFC 5652, 5.2), or None if it is encrypted.

    An ASN.1 library would refuse a message that the limit on size has cut.
    """
    if _SIGNED_DATA not in smime[:32]:
        return None
    rest, position, pieces = smime.partition(_DATA)[2], 0, []
    while position + 2 <= len(rest) and rest[position] in (_OCTETS, *_WRAPPERS):
        tag, length = rest[position : position + 2]
        position += 2
        if length >= 0x80:  # The low bits count the bytes of the length.
            end = position + length - 0x80
            length, position = int.from_bytes(rest[position:end]), end
        if tag == _OCTETS:
            pieces.append(rest[position : position + length])
            position += length
    return b"".join(pieces)


def without_pgp_armour(text: str) -> str:
    if text.startswith("-----BEGIN PGP MESSAGE-----"):
        return ENCRYPTED
    if not text.startswith("-----BEGIN PGP SIGNED MESSAGE-----"):
        return text
    words, _, signature = text.partition("\n\n")[2].partition("-----BEGIN PGP SIGNATURE-----")
    return re.sub(r"(?m)^- ", "", words) + signature.partition("-----END PGP SIGNATURE-----")[2]
