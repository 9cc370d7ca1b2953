"""Trusting a camera that has a certificate of its own making."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tui_attend.vision.sources.address import Address


class TrustOffer(NamedTuple):
    about: str
    """What the admin should check first."""
    accept: Callable[[], None]


def offer_trust(address: Address) -> TrustOffer | None:
    """Fetch the camera's certificate for the admin to accept. None if it is trusted already."""
    from tui_attend.vision.sources import certificates

    certificate = certificates.fetch_certificate(address)
    if not (refusal := certificates.why_untrusted(address)):
        return None
    about = f"{refusal.cause} It is made out to {certificate.name}, with the SHA-256 fingerprint:"
    return TrustOffer(
        f"{about}\n{certificate.fingerprint}", partial(certificates.pin_certificate, address, certificate)
    )
